import type { ComponentChildren, VNode } from "preact";
import { Button } from "../kit/Button";
import { Dialog } from "../kit/Dialog";
import { Secret } from "../kit/Secret";

interface Props {
  title: string;
  label: string;
  value: string;
  onClose: () => void;
  children: ComponentChildren;
}

export function SecretDialog({ title, label, value, onClose, children }: Props): VNode {
  return (
    <Dialog title={title} onClose={onClose}>
      <p>{children}</p>
      <Secret label={label} value={value} />
      <div class="actions">
        <Button tone="primary" onClick={onClose}>
          Done
        </Button>
      </div>
    </Dialog>
  );
}
