import { Download } from "lucide-preact";
import type { VNode } from "preact";
import { Button } from "../kit/Button";
import { CopyButton } from "../kit/CopyButton";
import { Dialog } from "../kit/Dialog";
import { download } from "../kit/download";
import "./account.css";

export function RecoveryCodesDialog({ codes, onClose }: { codes: string[]; onClose: () => void }): VNode {
  const text = `${codes.join("\n")}\n`;
  const save = (): void => download(new Blob([text], { type: "text/plain" }), "hopline-recovery-codes.txt");
  return (
    <Dialog title="Save your recovery codes" onClose={onClose}>
      <p>
        Each works once in place of the app’s code, should you lose the app. They will not be shown again.
      </p>
      <ul class="account-codes mono" aria-label="Recovery codes">
        {codes.map((code) => (
          <li key={code}>{code}</li>
        ))}
      </ul>
      <div class="actions">
        <CopyButton text={text} label="Copy the codes" />
        <Button icon={Download} autofocus onClick={save}>
          Download
        </Button>
        <Button tone="primary" onClick={onClose}>
          Done
        </Button>
      </div>
    </Dialog>
  );
}
