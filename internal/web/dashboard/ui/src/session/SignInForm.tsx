import type { VNode } from "preact";
import { withCookieLock } from "../api/cookieLock";
import { SessionSignInDocument } from "../api/operations";
import { suspensionReason, beginSession } from "../api/tokens";
import { useMutation } from "../api/useMutation";
import { Button } from "../kit/Button";
import { Form } from "../kit/Form";
import { href } from "../kit/navigation";
import { Notice } from "../kit/Notice";
import { useStore } from "../kit/store";
import { TextField } from "../kit/TextField";
import { useFields } from "../kit/useFields";
import { EmailField } from "./CredentialFields";
import "./session.css";

export function SignInForm(): VNode {
  const { run, busy, problems } = useMutation(SessionSignInDocument);
  const [values, bind] = useFields({ email: "", password: "" }, problems);
  const suspension = useStore(suspensionReason);

  async function signIn(): Promise<void> {
    suspensionReason.set(undefined);
    const payload = await withCookieLock(() => run(values));
    if (payload?.session) beginSession(payload.session);
  }

  return (
    <Form onSubmit={signIn} problems={problems} shown={["email", "password"]}>
      {suspension && <Notice tone="danger">{suspension}</Notice>}
      <EmailField {...bind("email")} />
      <TextField
        label="Password"
        type="password"
        name="password"
        autocomplete="current-password"
        required
        {...bind("password")}
      />
      <Button class="session-submit" type="submit" tone="primary" busy={busy}>
        Sign in
      </Button>
      <p class="session-aside">
        <a href={href("/reset")}>Forgotten your password?</a>
      </p>
    </Form>
  );
}
