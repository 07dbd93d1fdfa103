import { Inbox, RefreshCw, Send } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import {
  DeliveryListDocument,
  DeliveryStatesDocument,
  TestWebhookDocument,
  type DeliveryRowFragment,
  type DeliveryStateFragment,
  type WebhookDeliveryStatus,
  type WebhookRowFragment,
} from "../api/operations";
import { useAction } from "../api/useAction";
import { usePages } from "../api/usePages";
import { useQuery } from "../api/useQuery";
import { Button } from "../kit/Button";
import { Card } from "../kit/Card";
import { Empty } from "../kit/Empty";
import { IconButton } from "../kit/IconButton";
import { PagedTable } from "../kit/PagedTable";
import { Segmented } from "../kit/Segmented";
import { Time } from "../kit/Time";
import { toast } from "../kit/toast";
import { DeliveryBadge, DeliveryDialog, replyOf } from "./DeliveryDialog";
import { eventType } from "./webhookEvents";
import "./settings.css";

type Delivery = DeliveryRowFragment;
type Filter = WebhookDeliveryStatus | "ALL";

const filters: { value: Filter; label: string }[] = [
  { value: "ALL", label: "All" },
  { value: "PENDING", label: "Pending" },
  { value: "DELIVERED", label: "Delivered" },
  { value: "FAILED", label: "Failed" },
];

function withStates(states: DeliveryStateFragment[]): (nodes: Delivery[]) => Delivery[] {
  return (nodes) =>
    nodes.map((node) => ({
      ...node,
      ...states.find((state) => state.id === node.id),
    }));
}

interface Props {
  webhook: WebhookRowFragment;
  /** An attempt can change the webhook's health. It must keep its identity between renders. */
  onAttempted: () => void;
}

export function DeliveriesCard({ webhook, onAttempted }: Props): VNode {
  const { id } = webhook;
  const [filter, setFilter] = useState<Filter>("ALL");
  const [openId, setOpenId] = useState<string>();
  const log = usePages(
    DeliveryListDocument,
    { id, status: filter === "ALL" ? null : filter },
    (result) => result.webhookDeliveries,
  );
  const test = useAction(TestWebhookDocument);
  const open = log.data?.find((delivery) => delivery.id === openId);

  const { change } = log;

  const pending = log.data?.some((delivery) => delivery.status === "PENDING") ?? false;
  const latest = useQuery(DeliveryStatesDocument, pending ? { id } : null, { pollMs: 1500 }).data
    ?.webhookDeliveries?.nodes;
  useEffect(() => {
    if (latest) change(withStates(latest));
  }, [latest, change]);

  const lastAttempts = log.data?.map((delivery) => delivery.attempts.at(-1)?.at).join();
  useEffect(() => {
    if (lastAttempts) onAttempted();
  }, [lastAttempts, onAttempted]);

  async function sendTest(): Promise<void> {
    if (!(await test.run({ id }))) return;
    toast("Test event queued");
    setFilter("ALL");
    log.reload();
  }

  const actions = (
    <>
      <IconButton icon={RefreshCw} label="Refresh the deliveries" onClick={log.reload} />
      <Button small icon={Send} busy={test.busy} disabled={!webhook.enabled} onClick={() => void sendTest()}>
        Send test event
      </Button>
    </>
  );
  const empty = (
    <Empty
      icon={Inbox}
      title={filter === "ALL" ? "No deliveries yet" : `No ${filter.toLowerCase()} deliveries`}
    >
      A delivery is kept for 7 days after it ends.
    </Empty>
  );
  return (
    <Card title="Deliveries" actions={actions} flush>
      <div class="settings-filter">
        <Segmented label="Delivery status" value={filter} onValue={setFilter} options={filters} />
      </div>
      <PagedTable
        label="Deliveries"
        pages={log}
        empty={empty}
        rowKey={(row) => row.id}
        columns={[
          {
            header: "Event",
            cell: (row) => (
              <div class="settings-cell">
                <strong>{eventType(row.event)}</strong>
                <span class="muted small">
                  <Time at={row.createdAt} />
                </span>
              </div>
            ),
          },
          { header: "Status", cell: (row) => <DeliveryBadge status={row.status} /> },
          {
            header: "Last reply",
            wide: true,
            cell: (row) => <span class="wrap-anywhere">{replyOf(row.attempts.at(-1))}</span>,
          },
          { header: "Attempts", wide: true, numeric: true, cell: (row) => row.attempts.length },
        ]}
        actions={(row) => (
          <Button small onClick={() => setOpenId(row.id)}>
            Details
          </Button>
        )}
      />
      {open && (
        <DeliveryDialog
          delivery={open}
          replayable={webhook.enabled}
          onReplayed={(state) => change(withStates([state]))}
          onClose={() => setOpenId(undefined)}
        />
      )}
    </Card>
  );
}
