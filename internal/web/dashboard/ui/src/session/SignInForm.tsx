import type { VNode } from "preact";
import { SessionSignInDocument } from "../api/operations";
import { suspensionReason, beginSession } from "../api/tokens";
import { Button } from "../kit/Button";
import { Form } from "../kit/Form";
import { href } from "../kit/navigation";
import { TextField } from "../kit/TextField";
import { useFields } from "../kit/useFields";
import { CodeField, EmailField } from "./CredentialFields";
import { useSignIn } from "./useSignIn";
import "./session.css";

export function SignInForm({ email = "" }: { email?: string }): VNode {
  const { run, busy, problems, needsCode } = useSignIn(SessionSignInDocument);
  const [values, bind] = useFields({ email, password: "", code: "" }, problems);

  async function signIn(): Promise<void> {
    suspensionReason.set(undefined);
    const payload = await run(values);
    if (payload?.session) beginSession(payload.session);
  }

  return (
    <Form onSubmit={signIn} problems={problems} shown={["email", "password", "code"]}>
      <EmailField {...bind("email")} />
      <TextField
        label="Password"
        type="password"
        name="password"
        autocomplete="current-password"
        required
        {...bind("password")}
      />
      {needsCode && <CodeField {...bind("code")} />}
      <Button class="session-submit" type="submit" tone="primary" busy={busy}>
        Sign in
      </Button>
      <p class="session-aside">
        <a href={href("/reset")}>Forgotten your password?</a>
      </p>
    </Form>
  );
}
