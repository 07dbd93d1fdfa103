import { Download, Play, RotateCw, Settings2 } from "lucide-preact";
import type { VNode } from "preact";
import { CancelImportDocument, StartImportDocument, type ImportDetailFragment } from "../api/operations";
import { useAction } from "../api/useAction";
import { Button } from "../kit/Button";
import { ButtonLink } from "../kit/ButtonLink";
import { Card } from "../kit/Card";
import { confirm } from "../kit/confirm";
import { formatCount, plural } from "../kit/format";
import { href } from "../kit/navigation";
import { Notice } from "../kit/Notice";
import { Progress } from "../kit/Progress";
import { Time } from "../kit/Time";
import { DownloadState } from "./DownloadState";
import { ImportBadge, underWay } from "./ImportBadge";
import { outcomeCounts } from "./outcomes";
import { confirmOverwrite } from "./confirmOverwrite";
import { downloadAs, useTransfer } from "./useTransfer";
import "./transfer.css";

type Job = ImportDetailFragment;

interface Props {
  job: Job;
  onChanged: (job: Job) => void;
  onEdit: () => void;
}

function progressText({ kind, status, totalRows, progress, settings }: Job): string {
  const rows = plural(totalRows, "row");
  const done = `${formatCount(Math.round(progress * totalRows))} of ${rows}`;
  if (status === "QUEUED") return "Waiting for a worker. You can leave this page.";
  if (status === "RUNNING") return `${totalRows === 0 ? "Reading the file" : done}. You can leave this page.`;
  const extent =
    status === "DONE"
      ? `Went through ${rows}.`
      : totalRows === 0
        ? "Stopped before the first row."
        : `Stopped after ${done}.`;
  if (settings?.dryRun)
    return `${extent} ${kind === "LINKS" ? "No link was made or changed" : "No click was added"}.`;
  return status === "DONE"
    ? extent
    : `${extent} The ${kind.toLowerCase()} made so far stay, and running it again makes none twice.`;
}

export function RunCard({ job, onChanged, onEdit }: Props): VNode {
  const { id, settings, status } = job;
  const start = useAction(StartImportDocument);
  const cancellation = useAction(CancelImportDocument);
  const dryRun = settings?.dryRun ?? false;

  async function runAgain(dry: boolean): Promise<void> {
    const input = { ...settings, dryRun: dry };
    const started = (await confirmOverwrite(input)) ? await start.run({ id, input }) : null;
    if (started?.import) onChanged(started.import);
  }

  async function cancel(): Promise<void> {
    const sure =
      dryRun ||
      (await confirm({
        title: "Stop this import?",
        body: `The ${job.kind.toLowerCase()} made so far stay.`,
        action: "Stop import",
        danger: true,
      }));
    const stopped = sure ? await cancellation.run({ id }) : null;
    if (stopped?.import) onChanged(stopped.import);
  }

  function nextStep(): VNode {
    if (status !== "DONE")
      return (
        <Button tone="primary" icon={RotateCw} busy={start.busy} onClick={() => void runAgain(dryRun)}>
          Run again
        </Button>
      );
    if (dryRun)
      return (
        <Button tone="primary" icon={Play} busy={start.busy} onClick={() => void runAgain(false)}>
          Import for real
        </Button>
      );
    return (
      <ButtonLink
        tone="primary"
        href={href(job.kind === "LINKS" ? "/" : "/analytics", {
          range: job.kind === "LINKS" ? undefined : "all",
        })}
      >
        See the {job.kind.toLowerCase()}
      </ButtonLink>
    );
  }

  return (
    <Card
      title={dryRun ? "Dry run" : "Import"}
      actions={
        <span role="status">
          <ImportBadge job={job} />
        </span>
      }
    >
      {job.failure && <Notice tone="danger">{job.failure}</Notice>}
      {job.waitingUntil && (
        <Notice tone="warn">
          The hourly quota is used up. The import goes on by itself <Time at={job.waitingUntil} ago />.
        </Notice>
      )}
      {job.remarks.map((remark) => (
        <Notice key={remark} tone="warn">
          {remark}
        </Notice>
      ))}
      <p>{progressText(job)}</p>
      {underWay(job) && <Progress label="Rows done" value={job.progress} max={1} />}
      <dl class="transfer-counts">
        {outcomeCounts(job).map(({ key, label, count }) => (
          <div key={key}>
            <dt class="muted small">{label}</dt>
            <dd class={key === "failed" && count > 0 ? "transfer-bad" : undefined}>{formatCount(count)}</dd>
          </div>
        ))}
      </dl>
      {underWay(job) ? (
        <div class="row">
          <Button busy={cancellation.busy} onClick={() => void cancel()}>
            Cancel run
          </Button>
        </div>
      ) : (
        <>
          <div class="row">
            {nextStep()}
            <Button icon={Settings2} onClick={onEdit}>
              Change settings
            </Button>
          </div>
          {job.totalRows > 0 && <Downloads job={job} />}
        </>
      )}
    </Card>
  );
}

function Downloads({ job }: { job: Job }): VNode {
  const transfer = useTransfer();
  const dryRun = job.settings?.dryRun ?? false;

  function save(route: "result" | "errors"): void {
    const stem = job.fileName.replace(/\.\w+$/, "") || "import";
    void transfer.run(
      downloadAs(`/api/v1/imports/${job.id}/${route}`, `${stem}${dryRun ? "-dry-run" : ""}-${route}.csv`),
    );
  }

  return (
    <>
      <div class="row transfer-downloads">
        <Button small icon={Download} disabled={transfer.busy} onClick={() => save("result")}>
          {job.kind === "CLICKS"
            ? "Rows with their outcomes"
            : dryRun
              ? "Rows with the URLs they would get"
              : "Rows with their short URLs"}
        </Button>
        <Button small icon={Download} disabled={transfer.busy} onClick={() => save("errors")}>
          Problem report
        </Button>
      </div>
      <DownloadState transfer={transfer} />
    </>
  );
}
