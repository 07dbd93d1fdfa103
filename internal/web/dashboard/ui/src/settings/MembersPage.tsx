import { Link, LogOut, Pencil, Trash2, UserPlus } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import {
  InvitationListDocument,
  MemberListDocument,
  RemoveMemberDocument,
  type MemberRowFragment,
} from "../api/operations";
import { useAction } from "../api/useAction";
import { usePages } from "../api/usePages";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { Card } from "../kit/Card";
import { confirm } from "../kit/confirm";
import { Empty } from "../kit/Empty";
import { formatDate, sentence } from "../kit/format";
import { Menu } from "../kit/Menu";
import { href } from "../kit/navigation";
import { Page } from "../kit/Page";
import { PagedTable } from "../kit/PagedTable";
import { toast } from "../kit/toast";
import { useViewer } from "../session/viewer";
import { InvitationsCard } from "./InvitationsCard";
import { InviteDialog } from "./InviteDialog";
import { MadeByMember } from "./MadeByMember";
import { RoleDialog } from "./RoleDialog";
import "./settings.css";

type Member = MemberRowFragment;

export function MembersPage(): VNode {
  const viewer = useViewer();
  const members = usePages(MemberListDocument, {}, (result) => result.members);
  const invitations = usePages(InvitationListDocument, {}, (result) => result.invitations);
  const removal = useAction(RemoveMemberDocument);
  const [inviting, setInviting] = useState(false);
  const [changing, setChanging] = useState<Member>();

  async function remove(member: Member): Promise<void> {
    const sure = await confirm({
      title: `Remove ${member.email}?`,
      body: (
        <>
          <p>
            Their API keys and invitations are revoked, and their webhooks stop until an owner takes them
            over. <a href={href("/", { creator: member.userId })}>Their links</a> stay.
          </p>
          <MadeByMember userId={member.userId} canTakeOver />
        </>
      ),
      action: "Remove",
      danger: true,
    });
    if (!sure || !(await removal.run({ userId: member.userId }))) return;
    toast("Member removed");
    members.change((nodes) => nodes.filter((node) => node.userId !== member.userId));
    invitations.reload();
  }

  function roleChanged(changed: Member): void {
    members.change((nodes) => nodes.map((node) => (node.userId === changed.userId ? changed : node)));
    if (changed.userId === viewer.user.id) viewer.reload();
    else invitations.reload();
  }

  function factor(member: Member): VNode {
    if (member.secondFactor) return <Badge tone="ok">On</Badge>;
    return viewer.workspace.requiresSecondFactor ? <Badge tone="warn">Missing</Badge> : <Badge>Off</Badge>;
  }

  function actions(member: Member): VNode {
    const change = { label: "Change role", icon: Pencil, onSelect: (): void => setChanging(member) };
    const links = { label: "See their links", icon: Link, href: href("/", { creator: member.userId }) };
    const out =
      member.userId === viewer.user.id
        ? { label: "Leave workspace", icon: LogOut, href: href("/settings") }
        : { label: "Remove", icon: Trash2, danger: true, onSelect: (): void => void remove(member) };
    return (
      <Menu
        label={`Actions for ${member.email}`}
        items={member.deleted ? [links, out] : [links, change, out]}
      />
    );
  }

  return (
    <Page
      title="Members"
      description="The people in this workspace, and what each may do."
      actions={
        <Button tone="primary" icon={UserPlus} onClick={() => setInviting(true)}>
          Invite someone
        </Button>
      }
    >
      <Card flush>
        <PagedTable
          label="Members"
          pages={members}
          empty={
            <Empty icon={UserPlus} title="No members">
              Invite someone to work here.
            </Empty>
          }
          rowKey={(member) => member.userId}
          columns={[
            {
              header: "Member",
              cell: (member) => <Person member={member} own={member.userId === viewer.user.id} />,
            },
            { header: "Role", cell: (member) => <Badge>{sentence(member.role)}</Badge> },
            { header: "Second factor", wide: true, cell: factor },
            { header: "Joined", wide: true, cell: (member) => formatDate(member.joinedAt) },
          ]}
          actions={actions}
        />
      </Card>
      <InvitationsCard pages={invitations} />
      {inviting && <InviteDialog onCreated={invitations.reload} onClose={() => setInviting(false)} />}
      {changing && (
        <RoleDialog member={changing} onSaved={roleChanged} onClose={() => setChanging(undefined)} />
      )}
    </Page>
  );
}

function Person({ member, own }: { member: Member; own: boolean }): VNode {
  return (
    <div class="settings-cell">
      <strong>
        {member.name || member.email} {own && <span class="muted">(you)</span>}
      </strong>
      {member.deleted && <Badge tone="warn">Account deleted</Badge>}
      {member.name && <span class="muted small">{member.email}</span>}
      <span class="muted small settings-phone-only">Second factor: {member.secondFactor ? "on" : "off"}</span>
    </div>
  );
}
