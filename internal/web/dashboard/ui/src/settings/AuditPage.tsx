import { ScrollText } from "lucide-preact";
import type { VNode } from "preact";
import { WorkspaceAuditLogDocument } from "../api/operations";
import { usePages } from "../api/usePages";
import { Card } from "../kit/Card";
import { Empty } from "../kit/Empty";
import { Page } from "../kit/Page";
import { AuditTable } from "./AuditTable";

export function AuditPage(): VNode {
  const pages = usePages(WorkspaceAuditLogDocument, {}, (result) => result.auditLog);
  return (
    <Page
      title="Audit log"
      description="Changes to the workspace and who made them. A link’s changes are in its own history."
    >
      <Card flush>
        <AuditTable
          pages={pages}
          empty={
            <Empty icon={ScrollText} title="Nothing recorded yet">
              Changes to members, keys, domains and webhooks appear here.
            </Empty>
          }
        />
      </Card>
    </Page>
  );
}
