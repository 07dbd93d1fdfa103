import { KeyRound, Pencil, Power, Trash2 } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { DeleteWebhookDocument, UpdateWebhookDocument, type WebhookRowFragment } from "../api/operations";
import { useAction } from "../api/useAction";
import { Button } from "../kit/Button";
import { Card } from "../kit/Card";
import { confirm } from "../kit/confirm";
import { Menu } from "../kit/Menu";
import { useNavigate } from "../kit/navigation";
import { Notice } from "../kit/Notice";
import { Time } from "../kit/Time";
import { toast } from "../kit/toast";
import { useViewer } from "../session/viewer";
import { RotationDialog } from "./RotationDialog";
import { TakeOverButton } from "./TakeOverButton";
import { WebhookBadge } from "./WebhookBadge";
import { WebhookDialog } from "./WebhookDialog";
import { eventType } from "./webhookEvents";
import "./settings.css";

export function WebhookCard({
  webhook,
  onChanged,
}: {
  webhook: WebhookRowFragment;
  onChanged: () => void;
}): VNode {
  const { id } = webhook;
  // A webhook that waits for a takeover counts as enabled, so that it can still be disabled.
  const enabled = webhook.enabled || webhook.disabledReason === "MAKER_LOST_ACCESS";
  const { user } = useViewer();
  const own = webhook.enabled && webhook.makerId === user.id && webhook.makerName === user.email;
  const navigate = useNavigate();
  const update = useAction(UpdateWebhookDocument);
  const deletion = useAction(DeleteWebhookDocument);
  const [dialog, setDialog] = useState<"edit" | "rotate">();

  async function toggle(): Promise<void> {
    const sure =
      !enabled ||
      (await confirm({
        title: "Disable this webhook?",
        body: "Its pending deliveries will fail, and it will never be sent what happens while it is disabled.",
        action: "Disable",
      }));
    if (!sure || !(await update.run({ id, input: { enabled: !enabled } }))) return;
    toast(enabled ? "Webhook disabled" : "Webhook enabled");
    onChanged();
  }

  async function remove(): Promise<void> {
    const sure = await confirm({
      title: "Delete this webhook?",
      body: "Its pending deliveries are not sent.",
      action: "Delete",
      danger: true,
    });
    if (!sure || !(await deletion.run({ id }))) return;
    toast("Webhook deleted");
    navigate("/settings/webhooks");
  }

  function close(): void {
    setDialog(undefined);
  }

  const actions = (
    <>
      <Button small icon={Pencil} onClick={() => setDialog("edit")}>
        Edit
      </Button>
      <Menu
        label="More actions"
        items={[
          { label: enabled ? "Disable" : "Enable", icon: Power, onSelect: (): void => void toggle() },
          { label: "Rotate secret", icon: KeyRound, onSelect: (): void => setDialog("rotate") },
          { label: "Delete", icon: Trash2, danger: true, onSelect: (): void => void remove() },
        ]}
      />
    </>
  );
  return (
    <Card title="Endpoint" actions={actions}>
      <FailureNotice webhook={webhook} />
      <dl class="settings-facts">
        <dt>URL</dt>
        <dd class="mono">{webhook.url}</dd>
        {webhook.description && (
          <>
            <dt>Description</dt>
            <dd>{webhook.description}</dd>
          </>
        )}
        <dt>Events</dt>
        <dd>{webhook.events.map(eventType).join(", ")}</dd>
        <dt>Links</dt>
        <dd>{webhook.tag === null ? "All" : `Those with the tag ${webhook.tag}`}</dd>
        <dt>Maker</dt>
        <dd class="row">
          {webhook.makerName ?? "Not known"}
          {!own && <TakeOverButton webhook={webhook} onTaken={onChanged} />}
        </dd>
        <dt>Status</dt>
        <dd>
          <WebhookBadge webhook={webhook} />
        </dd>
      </dl>
      {dialog === "edit" && <WebhookDialog webhook={webhook} onSaved={onChanged} onClose={close} />}
      {dialog === "rotate" && <RotationDialog id={id} onClose={close} />}
    </Card>
  );
}

function FailureNotice({ webhook }: { webhook: WebhookRowFragment }): VNode | null {
  const { enabled, disabledReason, failingSince, pausedUntil } = webhook;
  if (disabledReason === "GONE" || disabledReason === "FAILING") {
    const cause = disabledReason === "GONE" ? "answered 410 Gone" : "accepted nothing for three days";
    return (
      <Notice tone="danger">
        It was disabled because the receiver {cause}. Mend that, enable it, and replay the failed deliveries.
      </Notice>
    );
  }
  if (disabledReason === "MAKER_LOST_ACCESS") {
    return (
      <Notice tone="danger">
        It stopped because its maker no longer manages this workspace. Its deliveries wait for 30 days. Take
        it over if the URL is still yours, or else edit the URL.
      </Notice>
    );
  }
  if (!enabled || !failingSince) return null;
  return (
    <Notice tone="warn">
      Every attempt has failed since <Time at={failingSince} />. After three days of that, the webhook is
      disabled.{" "}
      {pausedUntil && (
        <>
          The receiver asked for a pause until <Time at={pausedUntil} />.
        </>
      )}
    </Notice>
  );
}
