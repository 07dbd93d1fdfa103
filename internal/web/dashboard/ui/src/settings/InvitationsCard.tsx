import { MailPlus } from "lucide-preact";
import type { VNode } from "preact";
import { RevokeInvitationDocument, type InvitationRowFragment } from "../api/operations";
import { useAction } from "../api/useAction";
import type { Pages } from "../api/usePages";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { Card } from "../kit/Card";
import { confirm } from "../kit/confirm";
import { Empty } from "../kit/Empty";
import { sentence } from "../kit/format";
import { PagedTable } from "../kit/PagedTable";
import { Time } from "../kit/Time";
import { toast } from "../kit/toast";
import "./settings.css";

type Invitation = InvitationRowFragment;

export function InvitationsCard({ pages }: { pages: Pages<Invitation> }): VNode {
  const revocation = useAction(RevokeInvitationDocument);

  async function revoke({ id }: Invitation): Promise<void> {
    const sure = await confirm({
      title: "Revoke this invitation?",
      body: "Its link stops working.",
      action: "Revoke",
      danger: true,
    });
    if (!sure || !(await revocation.run({ id }))) return;
    toast("Invitation revoked");
    pages.change((nodes) => nodes.filter((node) => node.id !== id));
  }

  return (
    <Card title="Open invitations" flush>
      <PagedTable
        label="Open invitations"
        pages={pages}
        empty={
          <Empty icon={MailPlus} title="No open invitations">
            An invitation is listed here until it is used or expires.
          </Empty>
        }
        rowKey={(row) => row.id}
        columns={[
          {
            header: "For",
            cell: (row) => <span class="wrap-anywhere">{row.email ?? "Anyone with the link"}</span>,
          },
          { header: "Role", cell: (row) => <Badge>{sentence(row.role)}</Badge> },
          { header: "Created", wide: true, cell: (row) => <Time at={row.createdAt} /> },
          { header: "Expires", wide: true, cell: (row) => <Time at={row.expiresAt} ago /> },
        ]}
        actions={(row) => (
          <Button small onClick={() => void revoke(row)}>
            Revoke
          </Button>
        )}
      />
    </Card>
  );
}
