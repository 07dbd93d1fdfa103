import type { VNode } from "preact";
import { usePath } from "../kit/navigation";
import { TextField } from "../kit/TextField";
import type { Binding } from "../kit/useFields";
import { signOnUrl } from "../session/signOn";
import { useViewer } from "../session/viewer";

/** Lets the user show that it is them: by their password, or else by signing in again. */
export function OwnPasswordField(props: Binding<string>): VNode {
  const { user, installation } = useViewer();
  const path = usePath();
  if (!user.hasPassword || !installation.passwords) {
    return (
      <p class="muted small">
        This works within 10 minutes of signing in.{" "}
        {user.singleSignOn && installation.singleSignOn && (
          <a href={signOnUrl(path + location.search)}>Sign in again</a>
        )}
      </p>
    );
  }
  return (
    <TextField
      label="Your password"
      type="password"
      autocomplete="current-password"
      hint="Not needed within 10 minutes of signing in."
      {...props}
    />
  );
}
