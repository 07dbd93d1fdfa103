import { useLayoutEffect } from "preact/hooks";
import { signedInUser } from "../api/tokens";
import { useNavigate, useSearch } from "../kit/navigation";
import { useStore } from "../kit/store";

/** Sends a signed-in user on to the page in ?next=, and says whether it is doing so. */
export function useLeaveWhenSignedIn(): boolean {
  const signedIn = Boolean(useStore(signedInUser));
  const [{ next = "/" }] = useSearch();
  const navigate = useNavigate();
  useLayoutEffect(() => {
    // Whatever `next` holds is put after the base path, so it cannot name another site.
    if (signedIn) navigate(next, {}, { replace: true });
  }, [signedIn, next, navigate]);
  return signedIn;
}
