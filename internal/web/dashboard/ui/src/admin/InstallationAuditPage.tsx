import type { JSX } from "preact";
import { ScrollText } from "lucide-preact";
import { InstallationAuditDocument } from "../api/operations";
import { usePages } from "../api/usePages";
import { Card } from "../kit/Card";
import { Empty } from "../kit/Empty";
import { Page } from "../kit/Page";
import { AuditTable } from "../settings/AuditTable";

export function InstallationAuditPage(): JSX.Element {
  const log = usePages(InstallationAuditDocument, {}, (result) => result.installationAuditLog);
  return (
    <Page title="Installation audit log" description="Sign-ups and what admins have changed, newest first.">
      <Card flush>
        <AuditTable
          pages={log}
          empty={
            <Empty icon={ScrollText} title="Nothing is on record">
              Suspensions, takedowns and changes to plans, lists and queues appear here.
            </Empty>
          }
        />
      </Card>
    </Page>
  );
}
