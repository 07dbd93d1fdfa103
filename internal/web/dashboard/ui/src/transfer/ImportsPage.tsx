import { Inbox } from "lucide-preact";
import type { VNode } from "preact";
import { ImportListDocument, type ImportRowFragment } from "../api/operations";
import { usePages } from "../api/usePages";
import { usePolling } from "../api/usePolling";
import { Card } from "../kit/Card";
import { Empty } from "../kit/Empty";
import { formatBytes, formatCount } from "../kit/format";
import { href } from "../kit/navigation";
import { Page } from "../kit/Page";
import { PagedTable } from "../kit/PagedTable";
import { Time } from "../kit/Time";
import { FileDrop } from "./FileDrop";
import { ImportBadge, underWay } from "./ImportBadge";
import { outcomeCounts } from "./outcomes";

type Row = ImportRowFragment;

export function ImportsPage(): VNode {
  const imports = usePages(ImportListDocument, {}, (result) => result.imports);
  usePolling(imports, imports.data?.some(underWay) ?? false, 3000);
  return (
    <Page
      title="Import"
      description="Bring links from a spreadsheet or another shortener, with their codes. Then bring their clicks."
    >
      <FileDrop />
      <Card title="Past imports" flush>
        <PagedTable
          label="Past imports"
          pages={imports}
          empty={
            <Empty icon={Inbox} title="No imports yet">
              A file and its reports are kept here for 7 days.
            </Empty>
          }
          rowKey={(row) => row.id}
          columns={[
            {
              header: "File",
              cell: (row) => (
                <>
                  <a class="wrap-anywhere" href={href(`/import/${row.id}`)}>
                    {row.fileName || "Unnamed file"}
                  </a>
                  <div class="muted small">{summary(row)}</div>
                </>
              ),
            },
            { header: "Uploaded", wide: true, cell: (row) => <Time at={row.createdAt} ago /> },
            { header: "Status", cell: (row) => <ImportBadge job={row} /> },
          ]}
        />
      </Card>
    </Page>
  );
}

function summary(row: Row): string {
  const counts = outcomeCounts(row)
    .filter(({ count }) => count > 0)
    .map(({ count, label }) => `${formatCount(count)} ${label.toLowerCase()}`);
  return [formatBytes(row.size), ...counts].join(" · ");
}
