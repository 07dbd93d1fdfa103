import type { JSX } from "preact";
import { Gauge, UserCheck, UserX, Users } from "lucide-preact";
import { useState } from "preact/hooks";
import { AllUsersDocument, SetUserSuspendedDocument, type AdminUserFragment } from "../api/operations";
import { useAction } from "../api/useAction";
import { usePages } from "../api/usePages";
import { Badge } from "../kit/Badge";
import { Card } from "../kit/Card";
import { confirm } from "../kit/confirm";
import { Empty } from "../kit/Empty";
import { formatDate, sentence } from "../kit/format";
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

  function menu(user: AdminUserFragment): JSX.Element {
    const plan = { label: "Change plan", icon: Gauge, onSelect: (): void => setPlanning(user) };
    const access = user.suspended
      ? { label: "Reinstate", icon: UserCheck }
      : { label: "Suspend", icon: UserX, danger: true };
    return (
      <Menu
        label={`Actions for ${user.email}`}
        items={
          user.id === viewer.user.id
            ? [plan]
            : [plan, { ...access, onSelect: () => void toggleSuspension(user) }]
        }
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
                  </div>
                  <div class="muted small">{user.name}</div>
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
