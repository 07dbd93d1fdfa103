import type { JSX } from "preact";
import { Globe } from "lucide-preact";
import {
  AllDomainsDocument,
  MarkDomainVerifiedDocument,
  RemoveDomainClaimDocument,
  type AdminDomainFragment,
} from "../api/operations";
import { useAction } from "../api/useAction";
import { usePages } from "../api/usePages";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { Card } from "../kit/Card";
import { confirm } from "../kit/confirm";
import { Empty } from "../kit/Empty";
import { formatDate, sentence } from "../kit/format";
import { useSearch } from "../kit/navigation";
import { Page } from "../kit/Page";
import { PagedTable } from "../kit/PagedTable";
import { toast } from "../kit/toast";
import { DefaultDomainButton } from "./DefaultDomainButton";
import { replaceRow } from "./rows";
import { SearchForm } from "./SearchForm";

export function AllDomainsPage(): JSX.Element {
  const [{ host }, setSearch] = useSearch();
  const domains = usePages(AllDomainsDocument, { host }, (result) => result.allDomains);
  const verification = useAction(MarkDomainVerifiedDocument);
  const removal = useAction(RemoveDomainClaimDocument);

  async function remove({ id, host, status, workspaceName }: AdminDomainFragment): Promise<void> {
    const effect =
      status === "VERIFIED"
        ? "Every link on it stops working, and its codes stay taken."
        : "Its TXT record will no longer verify it.";
    const body = `${effect} The audit log of ${workspaceName} records this.`;
    const sure = await confirm({ title: `Remove ${host}?`, body, action: "Remove", danger: true });
    if (!sure || !(await removal.run({ id }))) return;
    toast(`Removed ${host}`);
    domains.change((rows) => rows.filter((row) => row.id !== id));
  }

  async function askToVerify(domain: AdminDomainFragment): Promise<void> {
    const body = "Its workspace gets the host without proving that it controls the DNS.";
    if (!(await confirm({ title: `Mark ${domain.host} verified?`, body, action: "Mark verified" }))) return;
    const outcome = await verification.run({ id: domain.id });
    if (!outcome?.domain) return;
    toast(`Verified ${domain.host}`);
    replaceRow(domains, outcome.domain);
  }

  return (
    <Page
      title="All domains"
      description="Every workspace’s branded domains, newest first."
      actions={<DefaultDomainButton />}
    >
      <SearchForm label="Whole host name" value={host} onSearch={(value) => setSearch({ host: value })} />
      <Card flush>
        <PagedTable
          label="Domains"
          pages={domains}
          empty={
            <Empty icon={Globe} title={host ? "No workspace has claimed that host" : "No branded domains"}>
              {host ? "The search needs the whole host name." : "A workspace adds its own under Settings."}
            </Empty>
          }
          rowKey={(domain) => domain.id}
          columns={[
            {
              header: "Domain",
              cell: (domain) => (
                <div class="wrap-anywhere">
                  <div class="row">
                    <span class="admin-name">{domain.host}</span>
                    <Badge tone={domain.status === "VERIFIED" ? "ok" : "warn"}>
                      {sentence(domain.status)}
                    </Badge>
                  </div>
                  <div class="muted small">Workspace {domain.workspaceName}</div>
                  <div class="muted small">{domain.problem}</div>
                </div>
              ),
            },
            {
              header: "Added",
              wide: true,
              cell: (domain) => domain.createdAt && formatDate(domain.createdAt),
            },
          ]}
          actions={(domain) => (
            <div class="actions">
              {domain.status === "PENDING" && (
                <Button small disabled={verification.busy} onClick={() => void askToVerify(domain)}>
                  Mark verified
                </Button>
              )}
              <Button small aria-label={`Remove ${domain.host}`} onClick={() => void remove(domain)}>
                Remove
              </Button>
            </div>
          )}
        />
      </Card>
    </Page>
  );
}
