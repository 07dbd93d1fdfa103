import { RotateCw } from "lucide-preact";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import {
  ReplayDeliveryDocument,
  type DeliveryRowFragment,
  type DeliveryStateFragment,
  type WebhookDeliveryStatus,
} from "../api/operations";
import { useMutation } from "../api/useMutation";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { CopyButton } from "../kit/CopyButton";
import { Dialog } from "../kit/Dialog";
import { Form } from "../kit/Form";
import { formatCount, sentence } from "../kit/format";
import { Table } from "../kit/Table";
import { Time } from "../kit/Time";
import { eventType } from "./webhookEvents";
import "./settings.css";

type Attempt = DeliveryStateFragment["attempts"][number];

const tones = { PENDING: "warn", DELIVERED: "ok", FAILED: "danger" } as const;

export function DeliveryBadge({ status }: { status: WebhookDeliveryStatus }): VNode {
  return <Badge tone={tones[status]}>{sentence(status)}</Badge>;
}

export function replyOf(attempt: Attempt | undefined): string {
  if (!attempt) return "Not tried yet";
  return attempt.statusCode === null ? (attempt.error ?? "No reply") : `HTTP ${String(attempt.statusCode)}`;
}

interface Props {
  delivery: DeliveryRowFragment;
  replayable: boolean;
  onReplayed: (state: DeliveryStateFragment) => void;
  onClose: () => void;
}

export function DeliveryDialog({ delivery, replayable, onReplayed, onClose }: Props): VNode {
  const replay = useMutation(ReplayDeliveryDocument);
  const payload = useMemo(() => JSON.stringify(delivery.payload, null, 2), [delivery.payload]);

  async function sendAgain(): Promise<void> {
    const queued = await replay.run({ id: delivery.id });
    if (queued?.delivery) onReplayed(queued.delivery);
  }

  return (
    <Dialog title={`Delivery of ${eventType(delivery.event)}`} onClose={onClose} wide>
      <Form onSubmit={sendAgain} problems={replay.problems}>
        <div class="spread">
          <span class="row" role="status">
            <DeliveryBadge status={delivery.status} />
            {delivery.nextAttemptAt && (
              <span class="muted small">
                Next attempt: <Time at={delivery.nextAttemptAt} ago />
              </span>
            )}
          </span>
          <Button type="submit" small icon={RotateCw} busy={replay.busy} disabled={!replayable}>
            Replay
          </Button>
        </div>
        <p class="muted small wrap-anywhere">
          webhook-id: <span class="mono">{delivery.id}</span>
        </p>
        {delivery.attempts.length > 0 && (
          <Table
            label="Attempts"
            rows={delivery.attempts}
            rowKey={(attempt) => attempt.at}
            columns={[
              { header: "Attempt", cell: (attempt) => <Time at={attempt.at} /> },
              {
                header: "Reply",
                cell: (attempt) => <span class="wrap-anywhere">{replyOf(attempt)}</span>,
              },
              {
                header: "Took",
                numeric: true,
                cell: (attempt) => `${formatCount(attempt.durationMs)} ms`,
              },
            ]}
          />
        )}
        <div class="spread">
          <h3>Payload</h3>
          <CopyButton text={payload} label="Copy the payload" />
        </div>
        <pre class="settings-payload">{payload}</pre>
      </Form>
    </Dialog>
  );
}
