import { Plus, Webhook } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { WebhookListDocument } from "../api/operations";
import { usePages } from "../api/usePages";
import { Button } from "../kit/Button";
import { Card } from "../kit/Card";
import { Empty } from "../kit/Empty";
import { plural } from "../kit/format";
import { href } from "../kit/navigation";
import { Page } from "../kit/Page";
import { PagedTable } from "../kit/PagedTable";
import { WebhookBadge } from "./WebhookBadge";
import { WebhookDialog } from "./WebhookDialog";
import { eventType } from "./webhookEvents";
import "./settings.css";

export function WebhooksPage(): VNode {
  const webhooks = usePages(WebhookListDocument, {}, (result) => result.webhooks);
  const [adding, setAdding] = useState(false);
  return (
    <Page
      title="Webhooks"
      description="Have this workspace’s events posted to your own systems."
      actions={
        <Button tone="primary" icon={Plus} onClick={() => setAdding(true)}>
          Add webhook
        </Button>
      }
    >
      <Card flush>
        <PagedTable
          label="Webhooks"
          pages={webhooks}
          empty={
            <Empty icon={Webhook} title="No webhooks yet">
              Add a URL to hear when links are made, changed or clicked.
            </Empty>
          }
          rowKey={(row) => row.id}
          columns={[
            {
              header: "Webhook",
              cell: (row) => (
                <div class="settings-cell">
                  <a href={href(`/settings/webhooks/${row.id}`)}>{row.url}</a>
                  {row.description && <span class="muted small">{row.description}</span>}
                </div>
              ),
            },
            {
              header: "Events",
              wide: true,
              cell: (row) =>
                row.events.length > 2
                  ? plural(row.events.length, "event")
                  : row.events.map(eventType).join(", "),
            },
            { header: "Status", cell: (row) => <WebhookBadge webhook={row} /> },
          ]}
        />
      </Card>
      {adding && <WebhookDialog onSaved={webhooks.reload} onClose={() => setAdding(false)} />}
    </Page>
  );
}
