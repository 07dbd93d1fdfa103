import type { VNode } from "preact";
import { withCookieLock } from "../api/cookieLock";
import { SessionSignUpDocument } from "../api/operations";
import { beginSession } from "../api/tokens";
import { useMutation } from "../api/useMutation";
import { Button } from "../kit/Button";
import { Form } from "../kit/Form";
import { useNavigate } from "../kit/navigation";
import { TextField } from "../kit/TextField";
import { useFields } from "../kit/useFields";
import { EmailField, NewPasswordField } from "./CredentialFields";
import "./session.css";

export function SignUpForm({ invitation, email = "" }: { invitation?: string; email?: string }): VNode {
  const { run, busy, problems } = useMutation(SessionSignUpDocument);
  const [values, bind] = useFields({ email, name: "", password: "" }, problems);
  const navigate = useNavigate();

  async function signUp(): Promise<void> {
    const payload = await withCookieLock(() => run({ ...values, invitation }));
    if (!payload?.session) return;
    // The invitation is now used, so its page would only say that it does not work.
    if (invitation) navigate("/", {}, { replace: true });
    beginSession(payload.session);
  }

  return (
    <Form onSubmit={signUp} problems={problems} shown={["email", "name", "password"]}>
      <EmailField {...bind("email")} />
      <TextField label="Name (optional)" name="name" autocomplete="name" {...bind("name")} />
      <NewPasswordField label="Password" {...bind("password")} />
      <Button class="session-submit" type="submit" tone="primary" busy={busy}>
        {invitation ? "Create account and join" : "Create account"}
      </Button>
    </Form>
  );
}
