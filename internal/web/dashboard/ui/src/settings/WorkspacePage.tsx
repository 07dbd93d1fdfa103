import { LogOut, Trash2 } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import {
  LeaveOwnWorkspaceDocument,
  RenameOwnWorkspaceDocument,
  WorkspaceSettingsDocument,
  type WorkspaceSettingsQuery,
} from "../api/operations";
import { useAction } from "../api/useAction";
import { useMutation } from "../api/useMutation";
import { useQuery } from "../api/useQuery";
import { DeleteWorkspaceDialog } from "../deletion/DeleteWorkspaceDialog";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { Card } from "../kit/Card";
import { confirm } from "../kit/confirm";
import { CopyButton } from "../kit/CopyButton";
import { formatCount, formatDate, plural, sentence } from "../kit/format";
import { Loaded } from "../kit/Loaded";
import { useNavigate } from "../kit/navigation";
import { Page } from "../kit/Page";
import { Progress } from "../kit/Progress";
import { Time } from "../kit/Time";
import { toast } from "../kit/toast";
import { useViewer } from "../session/viewer";
import { MadeByMember } from "./MadeByMember";
import { NameForm } from "./NameForm";
import { SecondFactorRuleCard } from "./SecondFactorRuleCard";
import "./settings.css";

export function WorkspacePage(): VNode {
  const viewer = useViewer();
  const navigate = useNavigate();
  const query = useQuery(WorkspaceSettingsDocument, { creates: viewer.can("CREATE_LINKS") });
  const rename = useMutation(RenameOwnWorkspaceDocument);
  const leaving = useAction(LeaveOwnWorkspaceDocument);

  async function leave(): Promise<void> {
    const sure = await confirm({
      title: `Leave ${viewer.workspace.name}?`,
      body: (
        <>
          <p>You will need a new invitation to come back.</p>
          {viewer.can("MANAGE") && <MadeByMember userId={viewer.user.id} canTakeOver={false} />}
        </>
      ),
      action: "Leave",
      danger: true,
    });
    if (!sure || !(await leaving.run({}))) return;
    toast(`You have left ${viewer.workspace.name}`, "ok", { lasting: true });
    viewer.reload();
    navigate("/");
  }

  return (
    <Page title="Workspace" description="A workspace owns links, their clicks, and the keys that reach them.">
      <Card title="Name">
        {viewer.can("MANAGE") ? (
          <NameForm label="Workspace name" current={viewer.workspace.name} required mutation={rename} />
        ) : (
          <p class="wrap-anywhere">
            {viewer.workspace.name} <span class="muted">· Only an owner can change this.</span>
          </p>
        )}
      </Card>
      <Loaded query={query}>
        {({ viewer: caller, quota }) => (
          <>
            {quota && <QuotaCard quota={quota} />}
            {caller?.workspace && <Details workspace={caller.workspace} />}
          </>
        )}
      </Loaded>
      {viewer.can("MANAGE") && <SecondFactorRuleCard />}
      <Card
        title="Leave this workspace"
        description="Your links stay. The API keys and invitations that you made are revoked, and your webhooks stop until an owner takes them over. The last owner cannot leave."
      >
        <div class="row">
          <Button tone="danger" icon={LogOut} busy={leaving.busy} onClick={() => void leave()}>
            Leave workspace
          </Button>
        </div>
      </Card>
      {viewer.can("MANAGE") && <DeleteCard />}
    </Page>
  );
}

function DeleteCard(): VNode {
  const { workspace } = useViewer();
  const [deleting, setDeleting] = useState(false);
  return (
    <Card
      title="Delete this workspace"
      description="All its links stop redirecting. To keep some, first move them to another workspace."
    >
      <div class="row">
        <Button tone="danger" icon={Trash2} onClick={() => setDeleting(true)}>
          Delete workspace
        </Button>
      </div>
      {deleting && (
        <DeleteWorkspaceDialog
          workspace={workspace}
          undoneAt="on your account’s page"
          onClose={() => setDeleting(false)}
        />
      )}
    </Card>
  );
}

function QuotaCard({ quota }: { quota: NonNullable<WorkspaceSettingsQuery["quota"]> }): VNode {
  const { linksPerHour, remaining, resetsAt } = quota;
  if (linksPerHour === null || remaining === null) {
    return (
      <Card title="Quota">
        <p>You can create any number of links here.</p>
      </Card>
    );
  }
  return (
    <Card title="Quota" description="An admin of this installation can raise it.">
      <Progress label="Quota used" value={linksPerHour - remaining} max={linksPerHour} />
      <p>
        {formatCount(remaining)} of {plural(linksPerHour, "link")} an hour left.{" "}
        {resetsAt && (
          <span class="muted">
            All of it is back <Time at={resetsAt} ago />.
          </span>
        )}
      </p>
    </Card>
  );
}

type Workspace = NonNullable<NonNullable<WorkspaceSettingsQuery["viewer"]>["workspace"]>;

function Details({ workspace }: { workspace: Workspace }): VNode {
  const plan = workspace.plan ? sentence(workspace.plan) : "Each member’s own";
  return (
    <Card title="Details" actions={workspace.suspended && <Badge tone="danger">Suspended</Badge>}>
      <dl class="settings-facts">
        <dt>Plan</dt>
        <dd>
          {workspace.linksPerHour === null ? plan : `${plural(workspace.linksPerHour, "link")} an hour`}
        </dd>
        <dt>Created</dt>
        <dd>{formatDate(workspace.createdAt)}</dd>
        <dt>Id</dt>
        <dd>
          <span class="mono">{workspace.id}</span>
          <CopyButton text={workspace.id} label="Copy the workspace’s id" />
        </dd>
      </dl>
    </Card>
  );
}
