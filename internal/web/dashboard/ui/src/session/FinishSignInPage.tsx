import type { VNode } from "preact";
import { SessionFinishSignInDocument } from "../api/operations";
import { beginSession } from "../api/tokens";
import { Button } from "../kit/Button";
import { Form } from "../kit/Form";
import { href, useNavigate, useSearch } from "../kit/navigation";
import { Page } from "../kit/Page";
import { useFields } from "../kit/useFields";
import { CodeField } from "./CredentialFields";
import { useFragmentToken } from "./useFragmentToken";
import { useSignIn } from "./useSignIn";
import "./session.css";

/** A link waits for a click, so that a program which previews it does not use it up. */
function FinishSignIn({ token }: { token?: string }): VNode {
  const { run, busy, problems, needsCode } = useSignIn(SessionFinishSignInDocument);
  const [{ code }, bind] = useFields({ code: "" }, problems);
  const [{ next }] = useSearch();
  const navigate = useNavigate();
  const asksCode = needsCode || !token;

  async function finish(): Promise<void> {
    const payload = await run({ token, code });
    if (!payload?.session) return;
    beginSession(payload.session);
    navigate(next ?? "/", {}, { replace: true });
  }

  return (
    <Page
      title="Finish signing in"
      description={asksCode ? "Your account has a second factor." : "This link signs you in once, for a day."}
    >
      <Form onSubmit={finish} problems={problems} shown={["code"]}>
        {asksCode && <CodeField {...bind("code")} />}
        <Button class="session-submit" type="submit" tone="primary" busy={busy}>
          Sign in
        </Button>
      </Form>
      <p class="session-aside">
        <a href={href("/sign-in", { next })}>Back to sign-in</a>
      </p>
    </Page>
  );
}

/** Ends single sign-on with a code, or takes the link of `hopline sign-in-link`. */
export function FinishSignInPage(): VNode {
  const token = useFragmentToken();
  return <FinishSignIn key={token} token={token || undefined} />;
}
