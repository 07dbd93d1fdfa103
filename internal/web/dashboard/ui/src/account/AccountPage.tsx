import { Trash2 } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { RenameAccountDocument, SessionListDocument } from "../api/operations";
import { useMutation } from "../api/useMutation";
import { usePages } from "../api/usePages";
import { DeletedWorkspacesCard } from "../deletion/DeletedWorkspacesCard";
import { Button } from "../kit/Button";
import { Card } from "../kit/Card";
import { sentence } from "../kit/format";
import { Notice } from "../kit/Notice";
import { Page } from "../kit/Page";
import { useViewer } from "../session/viewer";
import { NameForm } from "../settings/NameForm";
import { DeleteAccountDialog } from "./DeleteAccountDialog";
import { EmailDialog } from "./EmailDialog";
import { PasswordForm } from "./PasswordForm";
import { SecondFactorCard } from "./SecondFactorCard";
import { SessionsCard } from "./SessionsCard";
import { SignOnCard } from "./SignOnCard";
import "../settings/settings.css";

export function AccountPage(): VNode {
  const { user, installation, reload } = useViewer();
  const sessions = usePages(SessionListDocument, {}, (result) => result.sessions);
  const [deleting, setDeleting] = useState(false);

  // A change to how the user signs in ends their other sessions.
  function changed(): void {
    reload();
    sessions.reload();
  }

  return (
    <Page title="Account" description="These settings are yours, in every workspace.">
      <DeletedWorkspacesCard />
      <ProfileCard />
      <SecondFactorCard onChanged={changed} />
      {installation.singleSignOn && <SignOnCard onChanged={changed} />}
      {user.hasPassword && installation.passwords && (
        <Card
          title="Password"
          description="Changing it signs you out everywhere else. API keys go on working."
        >
          <PasswordForm email={user.email} onChanged={sessions.reload} />
        </Card>
      )}
      <SessionsCard pages={sessions} />
      <Card
        title="Delete your account"
        description="Your links stay in their workspaces. If you are the last owner of one, first make another member an owner there, or delete it."
      >
        <div class="row">
          <Button tone="danger" icon={Trash2} onClick={() => setDeleting(true)}>
            Delete account
          </Button>
        </div>
      </Card>
      {deleting && <DeleteAccountDialog onClose={() => setDeleting(false)} />}
    </Page>
  );
}

function ProfileCard(): VNode {
  const { user } = useViewer();
  const rename = useMutation(RenameAccountDocument);
  const [changing, setChanging] = useState(false);
  const [mailed, setMailed] = useState<{ from: string; to: string }>();
  return (
    <Card title="Profile">
      {mailed?.from === user.email && (
        <Notice tone="ok" title="Check your mail">
          <span class="wrap-anywhere">
            Your address changes when you open the link that went to {mailed.to}. It works for a day.
          </span>
        </Notice>
      )}
      <dl class="settings-facts">
        <dt>E-mail</dt>
        <dd class="row">
          {user.email}
          <Button small aria-label="Change e-mail address" onClick={() => setChanging(true)}>
            Change
          </Button>
        </dd>
        <dt>Plan</dt>
        <dd>{sentence(user.plan)}</dd>
      </dl>
      <NameForm label="Your name" current={user.name} mutation={rename} />
      {changing && (
        <EmailDialog
          onMailed={(to) => setMailed({ from: user.email, to })}
          onClose={() => setChanging(false)}
        />
      )}
    </Card>
  );
}
