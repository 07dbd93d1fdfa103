import type { JSX } from "preact";
import { Gauge, Shield, ShieldOff, Trash2, UserCheck, UserX, Users } from "lucide-preact";
import { useState } from "preact/hooks";
import {
  AllUsersDocument,
  DeleteUserDocument,
  SetUserAdminDocument,
  SetUserSuspendedDocument,
  type AdminUserFragment,
} from "../api/operations";
import { useAction } from "../api/useAction";
import { usePages } from "../api/usePages";
import { DeletedBadge } from "../deletion/DeletedBadge";
import { DeletedMenu } from "../deletion/DeletedMenu";
import { Badge } from "../kit/Badge";
import { Card } from "../kit/Card";
import { confirm } from "../kit/confirm";
import { Empty } from "../kit/Empty";
import { formatDate, formatPeriod, sentence } from "../kit/format";
import { Menu } from "../kit/Menu";
import { useSearch } from "../kit/navigation";
import { Page } from "../kit/Page";
import { PagedTable } from "../kit/PagedTable";
import { toast } from "../kit/toast";
import { useViewer } from "../session/viewer";
import { replaceRow } from "./rows";
import { SearchForm } from "./SearchForm";
import { UserPlanDialog } from "./UserPlanDialog";

export function UsersPage(): JSX.Element {
  const viewer = useViewer();
  const [{ email }, setSearch] = useSearch();
  const users = usePages(AllUsersDocument, { email }, (result) => result.allUsers);
  const suspension = useAction(SetUserSuspendedDocument);
  const appointment = useAction(SetUserAdminDocument);
  const deletion = useAction(DeleteUserDocument);
  const [planning, setPlanning] = useState<AdminUserFragment>();

  function changed(user: AdminUserFragment): void {
    replaceRow(users, user);
    if (user.id === viewer.user.id) viewer.reload();
  }

  async function toggleSuspension(user: AdminUserFragment): Promise<void> {
    const suspended = !user.suspended;
    const body =
      "They cannot sign in, and their keys and invitations stop working. Their links keep redirecting.";
    if (
      suspended &&
      !(await confirm({ title: `Suspend ${user.email}?`, body, action: "Suspend", danger: true }))
    )
      return;
    const outcome = await suspension.run({ userId: user.id, suspended });
    if (!outcome?.user) return;
    toast(`${suspended ? "Suspended" : "Reinstated"} ${user.email}`);
    changed(outcome.user);
  }

  async function toggleAdmin(user: AdminUserFragment): Promise<void> {
    const admin = !user.admin;
    const sure = await confirm({
      title: admin ? `Make ${user.email} an admin?` : `Remove ${user.email} as an admin?`,
      body: admin
        ? "An admin can suspend and delete any user or workspace, and appoint or remove other admins."
        : "They keep their account and their roles in workspaces.",
      action: admin ? "Make admin" : "Remove as admin",
      danger: !admin,
    });
    const outcome = sure ? await appointment.run({ userId: user.id, admin }) : null;
    if (!outcome?.user) return;
    toast(`${user.email} is ${admin ? "now" : "no longer"} an admin`);
    changed(outcome.user);
  }

  async function remove({ id, email }: AdminUserFragment): Promise<void> {
    const body = `Their sessions and keys stop at once, and their links stay. You can recover them here for ${formatPeriod(viewer.installation.trashSeconds)}. Then their name and address are erased.`;
    const sure = await confirm({ title: `Delete ${email}?`, body, action: "Delete", danger: true });
    if (!sure || !(await deletion.run({ id }))) return;
    toast(`Deleted ${email}`);
    users.reload();
  }

  function menu(user: AdminUserFragment): JSX.Element {
    const { id, email, erasesAt } = user;
    if (erasesAt)
      return <DeletedMenu kind="user" id={id} name={email} erasesAt={erasesAt} onChanged={users.reload} />;
    const role = user.admin
      ? { label: "Remove as admin", icon: ShieldOff }
      : { label: "Make admin", icon: Shield };
    const access = user.suspended
      ? { label: "Reinstate", icon: UserCheck }
      : { label: "Suspend", icon: UserX, danger: true };
    const forAnyone = [
      { label: "Change plan", icon: Gauge, onSelect: () => setPlanning(user) },
      { ...role, onSelect: () => toggleAdmin(user) },
    ];
    const forOthers = [
      { ...access, onSelect: () => toggleSuspension(user) },
      { label: "Delete", icon: Trash2, danger: true, onSelect: () => remove(user) },
    ];
    return (
      <Menu
        label={`Actions for ${email}`}
        items={id === viewer.user.id ? forAnyone : [...forAnyone, ...forOthers]}
      />
    );
  }

  return (
    <Page title="Users" description="Every account of this installation, newest first.">
      <SearchForm
        label="Whole e-mail address"
        value={email}
        onSearch={(value) => setSearch({ email: value })}
      />
      <Card flush>
        <PagedTable
          label="Users"
          pages={users}
          empty={
            <Empty icon={Users} title="No user has that address">
              The search needs the whole address.
            </Empty>
          }
          rowKey={(user) => user.id}
          columns={[
            {
              header: "User",
              cell: (user) => (
                <div class="wrap-anywhere">
                  <div class="row">
                    <span class="admin-name">{user.email}</span>
                    {user.admin && <Badge tone="accent">Admin</Badge>}
                    {user.suspended && <Badge tone="danger">Suspended</Badge>}
                    {user.erasesAt && <DeletedBadge erasesAt={user.erasesAt} />}
                  </div>
                  <div class="muted small">
                    {[user.name, user.singleSignOn && "Single sign-on", user.secondFactor && "Second factor"]
                      .filter(Boolean)
                      .join(" · ")}
                  </div>
                </div>
              ),
            },
            { header: "Plan", cell: (user) => sentence(user.plan) },
            { header: "Joined", wide: true, cell: (user) => formatDate(user.createdAt) },
          ]}
          actions={menu}
        />
      </Card>
      {planning && (
        <UserPlanDialog user={planning} onSaved={changed} onClose={() => setPlanning(undefined)} />
      )}
    </Page>
  );
}
