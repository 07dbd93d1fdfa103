import type { VNode } from "preact";
import { useState } from "preact/hooks";
import {
  SessionInstallationDocument,
  SessionRequestResetDocument,
  SessionResetPasswordDocument,
  type SessionInstallationQuery,
} from "../api/operations";
import { signOut } from "../api/tokens";
import { useMutation } from "../api/useMutation";
import { useQuery, type Query } from "../api/useQuery";
import { Button } from "../kit/Button";
import { Form } from "../kit/Form";
import { Loaded } from "../kit/Loaded";
import { href, useNavigate } from "../kit/navigation";
import { Notice } from "../kit/Notice";
import { Page } from "../kit/Page";
import { toast } from "../kit/toast";
import { useFields } from "../kit/useFields";
import { EmailField, NewPasswordField } from "./CredentialFields";
import { useFragmentToken } from "./useFragmentToken";
import "./session.css";

function RequestForm(): VNode {
  const [email, setEmail] = useState("");
  const [sent, setSent] = useState(false);
  const { run, busy, problems } = useMutation(SessionRequestResetDocument);
  if (sent) {
    return (
      <Notice tone="ok" title="Check your mail">
        If {email} has an account, a link is on its way. It works once, for an hour.
      </Notice>
    );
  }
  return (
    <Form
      onSubmit={async () => setSent((await run({ email })) !== null)}
      problems={problems}
      shown={["email"]}
    >
      <EmailField value={email} onValue={setEmail} error={problems.at("email")} />
      <Button class="session-submit" type="submit" tone="primary" busy={busy}>
        Send a reset link
      </Button>
    </Form>
  );
}

function ResetRequest({ query }: { query: Query<SessionInstallationQuery> }): VNode {
  return (
    <Page title="Reset your password">
      <Loaded query={query}>
        {({ installation }) =>
          !installation.passwords ? (
            <Notice title="This installation uses no passwords">Sign in with single sign-on.</Notice>
          ) : installation.passwordResetByMail ? (
            <RequestForm />
          ) : (
            <Notice title="This installation sends no mail">
              Ask whoever runs it for a new password. They get one from <code>hopline reset-password</code>{" "}
              with your e-mail address.
            </Notice>
          )
        }
      </Loaded>
      <p class="session-aside">
        <a href={href("/sign-in")}>Back to sign-in</a>
      </p>
    </Page>
  );
}

function NewPassword({ token }: { token: string }): VNode {
  const { run, busy, problems } = useMutation(SessionResetPasswordDocument);
  const [{ newPassword }, bind] = useFields({ newPassword: "" }, problems);
  const navigate = useNavigate();

  async function reset(): Promise<void> {
    if (!(await run({ token, newPassword }))) return;
    // The password has changed whether or not this browser's own session can be ended too.
    await signOut().catch(() => undefined);
    navigate("/sign-in", {}, { replace: true });
    toast("Your password is changed. Sign in with the new one.");
  }

  return (
    <Page title="Choose a new password" description="This signs you out everywhere.">
      <Form onSubmit={reset} problems={problems} shown={["newPassword"]}>
        <NewPasswordField label="New password" {...bind("newPassword")} />
        <Button class="session-submit" type="submit" tone="primary" busy={busy}>
          Change password
        </Button>
      </Form>
      <p class="session-aside">
        <a href={href("/reset")}>Ask for a new link</a>
      </p>
    </Page>
  );
}

export function ResetPage(): VNode {
  const token = useFragmentToken();
  const query = useQuery(SessionInstallationDocument, {});
  const usable = token && query.data?.installation.passwords;
  return usable ? <NewPassword key={token} token={token} /> : <ResetRequest query={query} />;
}
