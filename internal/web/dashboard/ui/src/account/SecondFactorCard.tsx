import { ShieldCheck } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { RemoveSecondFactorDocument, ReplaceRecoveryCodesDocument } from "../api/operations";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { Card } from "../kit/Card";
import { plural } from "../kit/format";
import { Notice } from "../kit/Notice";
import { toast } from "../kit/toast";
import { useViewer } from "../session/viewer";
import { CodeDialog } from "./CodeDialog";
import { RecoveryCodesDialog } from "./RecoveryCodesDialog";
import { SecondFactorSetup } from "./SecondFactorSetup";

const fewCodes = 3;

export function SecondFactorCard({ onChanged }: { onChanged: () => void }): VNode {
  const { user, workspace, needsSecondFactor } = useViewer();
  const [dialog, setDialog] = useState<"set up" | "replace" | "remove">();
  const [codes, setCodes] = useState<string[]>();
  const close = (): void => setDialog(undefined);
  const left = `You have ${plural(user.recoveryCodesLeft, "recovery code")} left.`;

  function showCodes({ recoveryCodes }: { recoveryCodes: string[] }): void {
    close();
    setCodes(recoveryCodes);
    onChanged();
  }

  function removed(): void {
    close();
    toast("Second factor removed");
    onChanged();
  }

  return (
    <Card
      title="Second factor"
      description="With one, signing in also needs a code from an authenticator app."
      actions={user.secondFactor ? <Badge tone="ok">On</Badge> : <Badge>Off</Badge>}
    >
      {needsSecondFactor && <Notice tone="warn">{workspace.name} requires a second factor.</Notice>}
      {user.secondFactor ? (
        <>
          {user.recoveryCodesLeft > fewCodes ? <p>{left}</p> : <Notice tone="warn">{left}</Notice>}
          <div class="row">
            <Button onClick={() => setDialog("replace")}>Replace recovery codes</Button>
            <Button onClick={() => setDialog("remove")}>Remove second factor</Button>
          </div>
        </>
      ) : (
        <div class="row">
          <Button icon={ShieldCheck} autofocus={needsSecondFactor} onClick={() => setDialog("set up")}>
            Set up a second factor
          </Button>
        </div>
      )}
      {dialog === "set up" && <SecondFactorSetup onDone={showCodes} onClose={close} />}
      {dialog === "replace" && (
        <CodeDialog
          title="Replace your recovery codes"
          action="Replace"
          operation={ReplaceRecoveryCodesDocument}
          onDone={showCodes}
          onClose={close}
        >
          <p>The ones that you have now stop working.</p>
        </CodeDialog>
      )}
      {dialog === "remove" && (
        <CodeDialog
          title="Remove your second factor"
          action="Remove"
          tone="danger"
          operation={RemoveSecondFactorDocument}
          onDone={removed}
          onClose={close}
        >
          <p>Until you set up another, you cannot work in a workspace that requires one.</p>
        </CodeDialog>
      )}
      {codes && <RecoveryCodesDialog codes={codes} onClose={() => setCodes(undefined)} />}
    </Card>
  );
}
