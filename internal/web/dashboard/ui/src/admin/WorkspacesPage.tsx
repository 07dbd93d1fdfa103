import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Ban, Building2, CircleCheck, CirclePause, Gauge, KeyRound, Link, Trash2 } from "lucide-preact";
import {
  AllWorkspacesDocument,
  AnonymousWorkspaceDocument,
  SetWorkspaceSuspendedDocument,
  type AdminWorkspaceFragment,
} from "../api/operations";
import { useAction } from "../api/useAction";
import { usePages } from "../api/usePages";
import { useQuery } from "../api/useQuery";
import { DeletedBadge } from "../deletion/DeletedBadge";
import { DeletedMenu } from "../deletion/DeletedMenu";
import { DeleteWorkspaceDialog } from "../deletion/DeleteWorkspaceDialog";
import { Badge } from "../kit/Badge";
import { ButtonLink } from "../kit/ButtonLink";
import { Card } from "../kit/Card";
import { confirm } from "../kit/confirm";
import { Empty } from "../kit/Empty";
import { formatCount, formatDate, sentence } from "../kit/format";
import { Menu } from "../kit/Menu";
import { href } from "../kit/navigation";
import { Page } from "../kit/Page";
import { PagedTable } from "../kit/PagedTable";
import { toast } from "../kit/toast";
import { replaceRow } from "./rows";
import { TakedownDialog } from "./TakedownDialog";
import { TakeOverDialog } from "./TakeOverDialog";
import { WorkspacePlanDialog } from "./WorkspacePlanDialog";
import "./admin.css";

function quota({ plan, linksPerHour }: AdminWorkspaceFragment): JSX.Element | string {
  if (linksPerHour !== null) return `${formatCount(linksPerHour)} an hour`;
  return plan ? sentence(plan) : <span class="muted">Members’ plans</span>;
}

export function WorkspacesPage(): JSX.Element {
  const workspaces = usePages(AllWorkspacesDocument, {}, (result) => result.allWorkspaces);
  const suspension = useAction(SetWorkspaceSuspendedDocument);
  const [planning, setPlanning] = useState<AdminWorkspaceFragment>();
  const [target, setTarget] = useState<AdminWorkspaceFragment>();
  const [abandoned, setAbandoned] = useState<AdminWorkspaceFragment>();
  const [deleting, setDeleting] = useState<AdminWorkspaceFragment>();
  const anonymous = useQuery(AnonymousWorkspaceDocument, {}).data?.anonymousWorkspace?.id;

  async function toggleSuspension({ id, name, suspended }: AdminWorkspaceFragment): Promise<void> {
    const body =
      "All its links stop redirecting, and its keys and members lose access, until you reinstate it.";
    if (!suspended && !(await confirm({ title: `Suspend ${name}?`, body, action: "Suspend", danger: true })))
      return;
    const outcome = await suspension.run({ workspaceId: id, suspended: !suspended });
    if (!outcome?.workspace) return;
    toast(`${suspended ? "Reinstated" : "Suspended"} ${name}`);
    replaceRow(workspaces, outcome.workspace);
  }

  function menu(workspace: AdminWorkspaceFragment): JSX.Element {
    const { id, name, erasesAt } = workspace;
    if (erasesAt)
      return <DeletedMenu kind="workspace" {...{ id, name, erasesAt }} onChanged={workspaces.reload} />;
    const owned = [
      { label: "Take over", icon: KeyRound, divided: true, onSelect: () => setAbandoned(workspace) },
      { label: "Delete", icon: Trash2, danger: true, onSelect: () => setDeleting(workspace) },
    ];
    const access = workspace.suspended
      ? { label: "Reinstate", icon: CircleCheck }
      : { label: "Suspend", icon: CirclePause, danger: true };
    return (
      <Menu
        label={`Actions for ${workspace.name}`}
        items={[
          { label: "Change quota", icon: Gauge, onSelect: () => setPlanning(workspace) },
          { ...access, onSelect: () => void toggleSuspension(workspace) },
          { label: "Take down", icon: Ban, danger: true, onSelect: () => setTarget(workspace) },
          ...(id === anonymous ? [] : owned),
        ]}
      />
    );
  }

  return (
    <Page
      title="Workspaces"
      description="Every workspace of this installation, newest first."
      actions={
        anonymous && (
          <ButtonLink icon={Link} href={href("/", { workspace: anonymous })}>
            Anonymous links
          </ButtonLink>
        )
      }
    >
      <Card flush>
        <PagedTable
          label="Workspaces"
          pages={workspaces}
          empty={
            <Empty icon={Building2} title="No workspaces">
              They appear here as people make them.
            </Empty>
          }
          rowKey={(workspace) => workspace.id}
          columns={[
            {
              header: "Workspace",
              cell: (workspace) => (
                <div class="wrap-anywhere">
                  <div class="row">
                    <span class="admin-name">{workspace.name}</span>
                    {workspace.suspended && <Badge tone="danger">Suspended</Badge>}
                    {workspace.erasesAt && <DeletedBadge erasesAt={workspace.erasesAt} />}
                  </div>
                  <div class="muted small mono">{workspace.id}</div>
                </div>
              ),
            },
            { header: "Quota", cell: quota },
            { header: "Created", wide: true, cell: (workspace) => formatDate(workspace.createdAt) },
          ]}
          actions={menu}
        />
      </Card>
      {planning && (
        <WorkspacePlanDialog
          workspace={planning}
          onSaved={(saved) => replaceRow(workspaces, saved)}
          onClose={() => setPlanning(undefined)}
        />
      )}
      {target && (
        <TakedownDialog
          target={{ workspaceId: target.id, workspaceName: target.name }}
          onDone={workspaces.reload}
          onClose={() => setTarget(undefined)}
        />
      )}
      {abandoned && <TakeOverDialog workspace={abandoned} onClose={() => setAbandoned(undefined)} />}
      {deleting && (
        <DeleteWorkspaceDialog
          workspace={deleting}
          undoneAt="here"
          onDeleted={workspaces.reload}
          onClose={() => setDeleting(undefined)}
        />
      )}
    </Page>
  );
}
