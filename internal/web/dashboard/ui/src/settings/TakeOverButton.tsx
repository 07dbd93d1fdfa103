import type { VNode } from "preact";
import { TakeOverWebhookDocument, type WebhookRowFragment } from "../api/operations";
import { useAction } from "../api/useAction";
import { Button } from "../kit/Button";
import { toast } from "../kit/toast";

export function TakeOverButton({
  webhook,
  onTaken,
}: {
  webhook: WebhookRowFragment;
  onTaken: () => void;
}): VNode {
  const takeover = useAction(TakeOverWebhookDocument);

  async function takeOver(): Promise<void> {
    if (!(await takeover.run({ id: webhook.id }))) return;
    toast("The webhook is yours. Its maker may know its secret, so rotate that.");
    onTaken();
  }

  return (
    <Button
      small
      busy={takeover.busy}
      aria-label={`Take over ${webhook.url}`}
      onClick={() => void takeOver()}
    >
      Take over
    </Button>
  );
}
