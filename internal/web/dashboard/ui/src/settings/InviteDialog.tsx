import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { CreateInvitationDocument, type Role } from "../api/operations";
import { useMutation } from "../api/useMutation";
import { FormDialog } from "../kit/FormDialog";
import { ChoiceField } from "./ChoiceField";
import { roleChoices } from "./roles";
import { SecretDialog } from "./SecretDialog";

export function InviteDialog({ onCreated, onClose }: { onCreated: () => void; onClose: () => void }): VNode {
  const [role, setRole] = useState<Role>("EDITOR");
  const [url, setUrl] = useState<string>();
  const create = useMutation(CreateInvitationDocument);

  async function invite(): Promise<void> {
    const made = await create.run({ role });
    if (!made?.url) return;
    setUrl(made.url);
    onCreated();
  }

  if (url) {
    return (
      <SecretDialog title="Invitation created" label="Invitation link" value={url} onClose={onClose}>
        Send this link yourself: Hopline does not mail it. It works for 7 days, for the first person to use
        it.
      </SecretDialog>
    );
  }
  return (
    <FormDialog
      title="Invite someone"
      action="Create invitation link"
      mutation={create}
      onSubmit={invite}
      onClose={onClose}
    >
      <ChoiceField label="Role" value={role} onValue={setRole} options={roleChoices} />
    </FormDialog>
  );
}
