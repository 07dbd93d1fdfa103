import { FileX, Trash2 } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import {
  DeleteImportDocument,
  ImportStateDocument,
  type ImportDetailFragment,
  type ImportStateQuery,
} from "../api/operations";
import { useAction } from "../api/useAction";
import { usePolling } from "../api/usePolling";
import { useQuery } from "../api/useQuery";
import { Button } from "../kit/Button";
import { confirm } from "../kit/confirm";
import { Empty } from "../kit/Empty";
import { formatBytes, formatDate, formatDateTime } from "../kit/format";
import { Loaded } from "../kit/Loaded";
import { href, useNavigate } from "../kit/navigation";
import { Page } from "../kit/Page";
import { toast } from "../kit/toast";
import { underWay } from "./ImportBadge";
import { ImportSetup } from "./ImportSetup";
import { ProblemsCard } from "./ProblemsCard";
import { RunCard } from "./RunCard";

type Job = ImportDetailFragment;

export function ImportPage({ id }: { id: string }): VNode {
  return <OneImport key={id} id={id} />;
}

/** The batch that was under way at a cancel is still stored, and counted a moment later. */
function justCancelled(job: Job): boolean {
  return job.status === "CANCELLED" && Date.now() - Date.parse(job.finishedAt ?? "") < 15_000;
}

function OneImport({ id }: { id: string }): VNode {
  const navigate = useNavigate();
  const query = useQuery(ImportStateDocument, { id });
  const deletion = useAction(DeleteImportDocument);
  const [editing, setEditing] = useState(false);
  // A mutation's result is shown until the query has loaded again.
  const [answer, setAnswer] = useState<{ job: Job; over: ImportStateQuery | undefined }>();
  const job = answer && answer.over === query.data ? answer.job : query.data?.import;
  usePolling(query, job ? underWay(job) || justCancelled(job) : false, job?.waitingUntil ? 5000 : 700);

  function changed(next: Job): void {
    setAnswer({ job: next, over: query.data });
    setEditing(false);
    // The start button is at the bottom of the form, and the run's progress is at the top of the page.
    window.scrollTo(0, 0);
    query.reload();
  }

  async function remove(): Promise<void> {
    const sure = await confirm({
      title: "Delete this import?",
      body: "Its file and reports are deleted, and a run is stopped. What it has imported stays.",
      action: "Delete",
      danger: true,
    });
    if (!sure || !(await deletion.run({ id }))) return;
    toast("Import deleted");
    navigate("/import");
  }

  function body(): VNode {
    if (!job)
      return (
        <Empty icon={FileX} title="No such import">
          It has been deleted, or belongs to another workspace. An import is kept for 7 days.
        </Empty>
      );
    if (job.status === "UPLOADED") return <ImportSetup job={job} onStarted={changed} />;
    if (editing) return <ImportSetup job={job} onStarted={changed} onBack={() => setEditing(false)} />;
    return (
      <>
        <RunCard job={job} onChanged={changed} onEdit={() => setEditing(true)} />
        {!underWay(job) && <ProblemsCard key={JSON.stringify([job.startedAt, job.counts])} job={job} />}
      </>
    );
  }

  return (
    <Page
      title={job?.fileName ? job.fileName : "Import"}
      description={
        job
          ? `${formatBytes(job.size)}, uploaded ${formatDateTime(job.createdAt)}. Kept until ${formatDate(job.expiresAt)}.`
          : undefined
      }
      back={{ href: href("/import"), label: "All imports" }}
      actions={
        job && (
          <Button icon={Trash2} busy={deletion.busy} onClick={() => void remove()}>
            Delete
          </Button>
        )
      }
    >
      <Loaded query={query}>{body}</Loaded>
    </Page>
  );
}
