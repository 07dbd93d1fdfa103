import type { VNode } from "preact";
import { SetSecondFactorRequiredDocument } from "../api/operations";
import { useAction } from "../api/useAction";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { Card } from "../kit/Card";
import { confirm } from "../kit/confirm";
import { href } from "../kit/navigation";
import { toast } from "../kit/toast";
import { useViewer } from "../session/viewer";

export function SecondFactorRuleCard(): VNode {
  const { user, workspace, reload } = useViewer();
  const change = useAction(SetSecondFactorRequiredDocument);
  const required = workspace.requiresSecondFactor;

  async function toggle(): Promise<void> {
    const body =
      "Members who have none can do nothing here until they set one up. Meanwhile their invitations, webhooks and shared reports stop, and their API keys cannot manage the workspace.";
    if (!required && !(await confirm({ title: "Require a second factor?", body, action: "Require" }))) return;
    if (!(await change.run({ required: !required }))) return;
    toast(required ? "A second factor is no longer required" : "A second factor is now required");
    reload();
  }

  return (
    <Card
      title="Second factor"
      description={
        <>
          You can require every member to sign in with a code from an authenticator app.{" "}
          <a href={href("/settings/members")}>See who has one</a>.
        </>
      }
      actions={required ? <Badge tone="ok">Required</Badge> : <Badge>Optional</Badge>}
    >
      {user.secondFactor ? (
        <div class="row">
          <Button busy={change.busy} onClick={() => void toggle()}>
            {required ? "Stop requiring it" : "Require a second factor"}
          </Button>
        </div>
      ) : (
        <p>
          First <a href={href("/account")}>set up your own</a>.
        </p>
      )}
    </Card>
  );
}
