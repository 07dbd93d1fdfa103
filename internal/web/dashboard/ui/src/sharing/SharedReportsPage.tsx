import { Share2 } from "lucide-preact";
import type { VNode } from "preact";
import { SharedReportsDocument } from "../api/operations";
import { usePages } from "../api/usePages";
import { Card } from "../kit/Card";
import { Empty } from "../kit/Empty";
import { Page } from "../kit/Page";
import { ReportTable } from "./ReportTable";

export function SharedReportsPage(): VNode {
  const pages = usePages(SharedReportsDocument, { subject: null }, (result) => result.sharedReports);
  return (
    <Page
      title="Shared reports"
      description="Figures that people can read without an account. Only whoever shared a report can copy its address."
    >
      <Card flush>
        <ReportTable
          pages={pages}
          empty={
            <Empty icon={Share2} title="Nothing is shared">
              Share a report from the analytics of a link, a tag or a bundle.
            </Empty>
          }
        />
      </Card>
    </Page>
  );
}
