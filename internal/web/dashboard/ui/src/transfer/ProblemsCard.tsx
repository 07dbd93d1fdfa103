import { Inbox } from "lucide-preact";
import type { VNode } from "preact";
import { ImportProblemListDocument, type ImportDetailFragment, type ImportOutcome } from "../api/operations";
import { usePages } from "../api/usePages";
import { Badge } from "../kit/Badge";
import { Card } from "../kit/Card";
import { Empty } from "../kit/Empty";
import { formatCount } from "../kit/format";
import { PagedTable } from "../kit/PagedTable";
import { fieldLabels } from "./mapping";

export function ProblemsCard({ job }: { job: ImportDetailFragment }): VNode | null {
  const problems = usePages(ImportProblemListDocument, { id: job.id }, (result) => result.importProblems);
  if (job.totalRows === 0) return null;
  return (
    <Card title="Problems" flush>
      <PagedTable
        label="Problems"
        pages={problems}
        empty={
          <Empty icon={Inbox} title={job.remarks.length > 0 ? "No other problems" : "No problems"}>
            No row was refused or skipped, or has a remark of its own.
          </Empty>
        }
        rowKey={(_, place) => String(place)}
        columns={[
          { header: "Line", cell: (row) => formatCount(row.line) },
          { header: "Outcome", cell: (row) => <Outcome outcome={row.outcome} /> },
          {
            header: "Field",
            wide: true,
            cell: ({ field }) => field && (fieldLabels[job.kind].get(field) ?? field),
          },
          { header: "Cause", cell: (row) => <span class="wrap-anywhere">{row.message}</span> },
        ]}
      />
    </Card>
  );
}

function Outcome({ outcome }: { outcome: ImportOutcome }): VNode {
  if (outcome === "FAILED") return <Badge tone="danger">Failed</Badge>;
  return outcome === "SKIPPED" ? <Badge tone="warn">Skipped</Badge> : <Badge>Remark</Badge>;
}
