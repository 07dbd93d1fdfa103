import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { CreateWebhookDocument, UpdateWebhookDocument, type WebhookRowFragment } from "../api/operations";
import { useMutation } from "../api/useMutation";
import { FormDialog } from "../kit/FormDialog";
import { TextField } from "../kit/TextField";
import { toast } from "../kit/toast";
import { useFields } from "../kit/useFields";
import { ChecklistField } from "./ChecklistField";
import { SecretDialog } from "./SecretDialog";
import { eventChoices } from "./webhookEvents";

interface Props {
  /** Absent for a new one. */
  webhook?: WebhookRowFragment;
  onSaved: () => void;
  onClose: () => void;
}

export function WebhookDialog({ webhook, onSaved, onClose }: Props): VNode {
  const [secret, setSecret] = useState<string>();
  const create = useMutation(CreateWebhookDocument);
  const update = useMutation(UpdateWebhookDocument);
  const mutation = webhook ? update : create;
  const [{ url, description, events, tag }, bind] = useFields(
    {
      url: webhook?.url ?? "",
      description: webhook?.description ?? "",
      events: webhook?.events ?? [],
      tag: webhook?.tag ?? "",
    },
    mutation.problems,
  );

  async function save(): Promise<void> {
    const input = { url: url.trim(), description, events, tag: tag.trim() || null };
    if (webhook) {
      if (!(await update.run({ id: webhook.id, input }))) return;
      toast("Webhook saved");
      onClose();
    } else {
      const made = await create.run({ input });
      if (!made?.secret) return;
      setSecret(made.secret);
    }
    onSaved();
  }

  if (secret) {
    return (
      <SecretDialog title="Webhook created" label="Signing secret" value={secret} onClose={onClose}>
        Your receiver verifies each delivery with this secret and a Standard Webhooks library.
      </SecretDialog>
    );
  }
  return (
    <FormDialog
      title={webhook ? "Edit webhook" : "Add a webhook"}
      action={webhook ? "Save" : "Add webhook"}
      mutation={mutation}
      shown={["url", "description", "events", "tag"]}
      wide
      onSubmit={save}
      onClose={onClose}
    >
      <TextField
        label="URL"
        inputMode="url"
        placeholder="https://example.com/hooks/hopline"
        required
        spellcheck={false}
        {...bind("url")}
      />
      <TextField label="Description" placeholder="Optional" {...bind("description")} />
      <ChecklistField label="Events" {...bind("events")} options={eventChoices} />
      <TextField label="Only links with this tag" hint="Leave it empty for every link." {...bind("tag")} />
    </FormDialog>
  );
}
