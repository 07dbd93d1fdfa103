import type { VNode } from "preact";
import "./session.css";

export function SignedInAs({ email, onSignOut }: { email: string; onSignOut: () => void }): VNode {
  return (
    <p class="session-aside wrap-anywhere">
      Signed in as {email}.{" "}
      <button type="button" onClick={onSignOut}>
        Sign out
      </button>
    </p>
  );
}
