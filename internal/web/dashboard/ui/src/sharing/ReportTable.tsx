import type { ComponentChildren, VNode } from "preact";
import { RevokeSharedReportDocument, type SharedReportRowFragment } from "../api/operations";
import { useAction } from "../api/useAction";
import type { Pages } from "../api/usePages";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { confirm } from "../kit/confirm";
import { CopyButton } from "../kit/CopyButton";
import { formatDateTime } from "../kit/format";
import { href } from "../kit/navigation";
import { PagedTable } from "../kit/PagedTable";
import { toast } from "../kit/toast";
import { useViewer } from "../session/viewer";

function pageOf({ linkId, tag, bundleId }: SharedReportRowFragment): string {
  if (tag !== null) return href("/analytics", { tag });
  return linkId ? href(`/links/${linkId}`) : href(`/bundles/${bundleId ?? ""}`, { view: "analytics" });
}

function Summary({ report }: { report: SharedReportRowFragment }): VNode {
  const { expiresAt } = report;
  const expired = expiresAt !== null && Date.parse(expiresAt) <= Date.now();
  const facts = [
    report.hasPassword && "Password",
    report.showsRevenue && "Revenue",
    report.showsDestinations && "Destinations",
    expiresAt && !expired && `Until ${formatDateTime(expiresAt)}`,
    `By ${report.makerName}`,
  ];
  return (
    <div class="wrap-anywhere">
      <a href={pageOf(report)}>{report.name}</a> {expired && <Badge>Expired</Badge>}{" "}
      {report.lapsed && <Badge tone="warn">Its maker lost access</Badge>}
      <div class="muted small">{facts.filter(Boolean).join(" · ")}</div>
    </div>
  );
}

export function ReportTable({
  pages,
  empty,
}: {
  pages: Pages<SharedReportRowFragment>;
  empty: ComponentChildren;
}): VNode {
  const editable = useViewer().can("CHANGE_LINKS");
  const revoke = useAction(RevokeSharedReportDocument);

  async function end({ id, name }: SharedReportRowFragment): Promise<void> {
    const question = {
      title: `Revoke “${name}”?`,
      body: "Its address stops working at once, for good.",
      action: "Revoke",
      danger: true,
    };
    if (!(await confirm(question)) || !(await revoke.run({ id }))) return;
    toast("Report revoked");
    pages.reload();
  }

  return (
    <PagedTable
      label="Shared reports"
      pages={pages}
      empty={empty}
      rowKey={({ id }) => id}
      columns={[{ header: "Shared report", cell: (report) => <Summary report={report} /> }]}
      actions={(report) => (
        <>
          {report.url && <CopyButton text={report.url} label={`Copy the address of ${report.name}`} />}
          {editable && (
            <Button small aria-label={`Revoke ${report.name}`} onClick={() => void end(report)}>
              Revoke
            </Button>
          )}
        </>
      )}
    />
  );
}
