import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { CreateInvitationDocument, type Role } from "../api/operations";
import { useMutation } from "../api/useMutation";
import { FormDialog } from "../kit/FormDialog";
import { toast } from "../kit/toast";
import { useFields } from "../kit/useFields";
import { EmailField } from "../session/CredentialFields";
import { useViewer } from "../session/viewer";
import { ChoiceField } from "./ChoiceField";
import { roleChoices } from "./roles";
import { SecretDialog } from "./SecretDialog";

export function InviteDialog({ onCreated, onClose }: { onCreated: () => void; onClose: () => void }): VNode {
  const { sendsMail } = useViewer().installation;
  const [role, setRole] = useState<Role>("EDITOR");
  const [url, setUrl] = useState<string>();
  const create = useMutation(CreateInvitationDocument);
  const [values, bind] = useFields({ email: "" }, create.problems);
  const email = values.email.trim() || undefined;

  async function invite(): Promise<void> {
    const made = await create.run({ role, email });
    if (!made) return;
    onCreated();
    if (made.url) return setUrl(made.url);
    toast(`Invitation sent to ${email}`);
    onClose();
  }

  if (url) {
    return (
      <SecretDialog title="Invitation created" label="Invitation link" value={url} onClose={onClose}>
        Send this link yourself: Hopline has not mailed it. It works for 7 days,{" "}
        <span class="wrap-anywhere">{email ? `only for ${email}` : "for the first person to use it"}</span>.
      </SecretDialog>
    );
  }
  return (
    <FormDialog
      title="Invite someone"
      action={email && sendsMail ? "Send invitation" : "Create invitation link"}
      mutation={create}
      shown={["email"]}
      onSubmit={invite}
      onClose={onClose}
    >
      <EmailField
        label="E-mail address (optional)"
        hint={`${sendsMail ? "The invitation is mailed there, and only" : "Only"} that address can accept it. Without one, anyone who has the link can.`}
        autocomplete="off"
        required={false}
        {...bind("email")}
      />
      <ChoiceField label="Role" value={role} onValue={setRole} options={roleChoices} />
    </FormDialog>
  );
}
