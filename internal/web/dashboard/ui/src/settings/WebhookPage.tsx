import { Webhook } from "lucide-preact";
import type { VNode } from "preact";
import { WebhookDetailDocument } from "../api/operations";
import { useQuery } from "../api/useQuery";
import { Empty } from "../kit/Empty";
import { Loaded } from "../kit/Loaded";
import { href } from "../kit/navigation";
import { Page } from "../kit/Page";
import { DeliveriesCard } from "./DeliveriesCard";
import { WebhookCard } from "./WebhookCard";

export function WebhookPage({ id }: { id: string }): VNode {
  const query = useQuery(WebhookDetailDocument, { id });
  return (
    <Page title="Webhook" back={{ href: href("/settings/webhooks"), label: "All webhooks" }}>
      <Loaded query={query}>
        {({ webhook }) =>
          webhook ? (
            <>
              <WebhookCard webhook={webhook} onChanged={query.reload} />
              <DeliveriesCard key={webhook.id} webhook={webhook} onAttempted={query.reload} />
            </>
          ) : (
            <Empty icon={Webhook} title="No such webhook">
              It has been deleted, or belongs to another workspace.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
