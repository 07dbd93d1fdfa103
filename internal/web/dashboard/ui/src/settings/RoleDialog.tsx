import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { SetMemberRoleDocument, type MemberRowFragment, type Role } from "../api/operations";
import { useMutation } from "../api/useMutation";
import { FormDialog } from "../kit/FormDialog";
import { Notice } from "../kit/Notice";
import { toast } from "../kit/toast";
import { useViewer } from "../session/viewer";
import { ChoiceField } from "./ChoiceField";
import { MadeByMember } from "./MadeByMember";
import { roleChoices } from "./roles";

interface Props {
  member: MemberRowFragment;
  onSaved: (member: MemberRowFragment) => void;
  onClose: () => void;
}

function rank(role: Role): number {
  return roleChoices.findIndex((choice) => choice.value === role);
}

export function RoleDialog({ member, onSaved, onClose }: Props): VNode {
  const own = useViewer().user.id === member.userId;
  const [role, setRole] = useState(member.role);
  const change = useMutation(SetMemberRoleDocument);

  async function save(): Promise<void> {
    if (!(await change.run({ userId: member.userId, role }))) return;
    toast("Role changed");
    onSaved({ ...member, role });
    onClose();
  }

  return (
    <FormDialog title="Change role" action="Change role" mutation={change} onSubmit={save} onClose={onClose}>
      <div class="wrap-anywhere">
        <ChoiceField label={`Role of ${member.email}`} value={role} onValue={setRole} options={roleChoices} />
      </div>
      {rank(role) < rank(member.role) && (
        <Notice tone="warn">
          {own ? "You will lose this page, and only another owner can give it back. Your" : "Their"} unused
          invitations are revoked, and {own ? "your" : "their"} API keys keep only what the new role allows.
          {member.role === "OWNER" && (
            <>
              {" "}
              Webhooks stop until an owner takes them over.
              <MadeByMember userId={member.userId} canTakeOver={!own} />
            </>
          )}
        </Notice>
      )}
    </FormDialog>
  );
}
