import { toApiError } from "../api/error";
import { signOut } from "../api/tokens";
import { useNavigate } from "../kit/navigation";
import { toast } from "../kit/toast";

export function useSignOut(): () => void {
  const navigate = useNavigate();
  return () => {
    signOut().then(
      // Whoever signs in next must not be led back to this user's page.
      () => navigate("/sign-in", {}, { replace: true }),
      (thrown: unknown) => toast(`You are still signed in. ${toApiError(thrown).message}`, "error"),
    );
  };
}
