import type { VNode } from "preact";
import type { ImportRowFragment } from "../api/operations";
import { Badge } from "../kit/Badge";
import { formatPercent } from "../kit/format";

export function underWay({ status }: ImportRowFragment): boolean {
  return status === "QUEUED" || status === "RUNNING";
}

export function ImportBadge({ job }: { job: ImportRowFragment }): VNode {
  switch (job.status) {
    case "UPLOADED":
      return <Badge>Not started</Badge>;
    case "QUEUED":
      return <Badge tone="accent">Queued</Badge>;
    case "RUNNING":
      return <Badge tone="accent">Running, {formatPercent(job.progress)}</Badge>;
    case "DONE":
      return job.settings?.dryRun ? (
        <Badge tone="accent">Dry run done</Badge>
      ) : (
        <Badge tone="ok">Imported</Badge>
      );
    case "FAILED":
      return <Badge tone="danger">Failed</Badge>;
    case "CANCELLED":
      return <Badge tone="warn">Cancelled</Badge>;
  }
}
