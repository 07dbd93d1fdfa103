import { toApiError } from "../api/error";
import { signOut } from "../api/tokens";
import { mayLeave } from "../editor/useLeaveGuard";
import { useNavigate } from "../kit/navigation";
import { toast } from "../kit/toast";

export function useSignOut(): () => void {
  const navigate = useNavigate();

  async function leave(): Promise<void> {
    if (!(await mayLeave())) return;
    try {
      await signOut();
      // Whoever signs in next must not be led back to this user's page.
      navigate("/sign-in", {}, { replace: true });
    } catch (thrown) {
      toast(`You are still signed in. ${toApiError(thrown).message}`, "error");
    }
  }

  return () => void leave();
}
