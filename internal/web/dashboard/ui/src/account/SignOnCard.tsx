import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { ConnectSignOnDocument, DisconnectSignOnDocument } from "../api/operations";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { Card } from "../kit/Card";
import { toast } from "../kit/toast";
import { useViewer } from "../session/viewer";
import { ConfirmPasswordDialog } from "./ConfirmPasswordDialog";

export function SignOnCard({ onChanged }: { onChanged: () => void }): VNode {
  const { user, installation } = useViewer();
  const [dialog, setDialog] = useState<"connect" | "disconnect">();
  const close = (): void => setDialog(undefined);

  function disconnected(): void {
    close();
    toast("Single sign-on disconnected");
    onChanged();
  }

  return (
    <Card
      title="Single sign-on"
      description="Sign in with your organisation’s account."
      actions={user.singleSignOn ? <Badge tone="ok">Connected</Badge> : <Badge>Not connected</Badge>}
    >
      <div class="row">
        {!user.singleSignOn ? (
          <Button onClick={() => setDialog("connect")}>Connect single sign-on</Button>
        ) : user.hasPassword && installation.passwords ? (
          <Button onClick={() => setDialog("disconnect")}>Disconnect single sign-on</Button>
        ) : (
          <p>It is your only way to sign in, so it cannot be disconnected.</p>
        )}
      </div>
      {dialog === "connect" && (
        <ConfirmPasswordDialog
          title="Connect single sign-on"
          action="Continue"
          operation={ConnectSignOnDocument}
          onDone={({ url }) => url && location.assign(url)}
          onClose={close}
        >
          You go to your organisation’s sign-in page. Whoever signs in there can then open this account, and
          you are signed out everywhere else.
        </ConfirmPasswordDialog>
      )}
      {dialog === "disconnect" && (
        <ConfirmPasswordDialog
          title="Disconnect single sign-on"
          action="Disconnect"
          operation={DisconnectSignOnDocument}
          onDone={disconnected}
          onClose={close}
        >
          You will need your password to sign in, and are signed out everywhere else.
        </ConfirmPasswordDialog>
      )}
    </Card>
  );
}
