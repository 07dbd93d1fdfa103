import { Building2 } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { toApiError } from "../api/error";
import {
  SessionAcceptInvitationDocument,
  SessionInvitationDocument,
  SessionSignOnInvitedDocument,
  SessionViewerDocument,
  type Role,
} from "../api/operations";
import { signedInUser, signOut } from "../api/tokens";
import { useMutation } from "../api/useMutation";
import { useQuery } from "../api/useQuery";
import { Button } from "../kit/Button";
import { ButtonLink } from "../kit/ButtonLink";
import { Form } from "../kit/Form";
import { Loaded } from "../kit/Loaded";
import { href, useNavigate } from "../kit/navigation";
import { Notice } from "../kit/Notice";
import { Page } from "../kit/Page";
import { useStore } from "../kit/store";
import { toast } from "../kit/toast";
import { SignedInAs } from "./SignedInAs";
import { SignInChoices } from "./SignInChoices";
import { SignInForm } from "./SignInForm";
import { SignUpForm } from "./SignUpForm";
import { useFragmentToken } from "./useFragmentToken";

const offers: Record<Role, string> = {
  OWNER: "You are invited as an owner, to manage its links, members and settings.",
  EDITOR: "You are invited as an editor, to create and change its links.",
  VIEWER: "You are invited as a viewer, to see its links and their statistics.",
};

function AcceptForm({ token }: { token: string }): VNode {
  const { run, busy, problems } = useMutation(SessionAcceptInvitationDocument);
  const email = useQuery(SessionViewerDocument, {}).data?.viewer?.user?.email;
  const navigate = useNavigate();

  async function accept(): Promise<void> {
    const payload = await run({ token });
    if (payload?.membership) navigate("/", { workspace: payload.membership.workspace.id }, { replace: true });
  }

  // It stays on this page, so that another account can take the invitation.
  function leave(): void {
    signOut().catch((thrown: unknown) => toast(toApiError(thrown).message, "error"));
  }

  return (
    <Form onSubmit={accept} problems={problems}>
      <Button class="session-submit" type="submit" tone="primary" busy={busy}>
        Join workspace
      </Button>
      {email && <SignedInAs email={email} onSignOut={leave} />}
    </Form>
  );
}

function SignOnForm({ token }: { token: string }): VNode {
  const { run, busy, problems } = useMutation(SessionSignOnInvitedDocument);

  async function start(): Promise<void> {
    const payload = await run({ invitation: token });
    if (payload?.url) location.assign(payload.url);
  }

  return (
    <Form onSubmit={start} problems={problems}>
      <Button class="session-submit" type="submit" tone="primary" icon={Building2} busy={busy}>
        Join with single sign-on
      </Button>
    </Form>
  );
}

/** Both forms are drawn here, because going to /sign-in would move the token out of the fragment. */
function SignUpOrSignIn({ token, email }: { token: string; email?: string }): VNode {
  const [hasAccount, setHasAccount] = useState(false);
  return (
    <>
      {hasAccount ? <SignInForm email={email} /> : <SignUpForm invitation={token} email={email} />}
      <p class="session-aside">
        {hasAccount ? "New here? " : "Already have an account? "}
        <button type="button" onClick={() => setHasAccount(!hasAccount)}>
          {hasAccount ? "Create an account" : "Sign in to join"}
        </button>
      </p>
    </>
  );
}

function Invitation({ token }: { token: string }): VNode {
  const userId = useStore(signedInUser);
  const query = useQuery(SessionInvitationDocument, { token });
  if (!query.data) {
    return (
      <Page title="Invitation">
        <Loaded query={query}>{() => null}</Loaded>
      </Page>
    );
  }
  const { invitation, installation } = query.data;
  if (!invitation) {
    return (
      <Page
        title="This invitation does not work"
        description="It was used or withdrawn, has expired, or was not copied whole. Ask for a new one."
      >
        <ButtonLink class="session-submit" href={href("/")}>
          {userId ? "Go to your links" : "Go to sign-in"}
        </ButtonLink>
      </Page>
    );
  }
  return (
    <Page title={`Join ${invitation.workspaceName}`} description={offers[invitation.role]}>
      {invitation.email && (
        <Notice>
          <span class="wrap-anywhere">This invitation is only for {invitation.email}.</span>
        </Notice>
      )}
      {userId ? (
        <AcceptForm token={token} />
      ) : (
        <SignInChoices installation={installation} signOn={<SignOnForm token={token} />}>
          <SignUpOrSignIn token={token} email={invitation.email ?? undefined} />
        </SignInChoices>
      )}
    </Page>
  );
}

export function InvitationPage(): VNode {
  const token = useFragmentToken();
  return <Invitation key={token} token={token} />;
}
