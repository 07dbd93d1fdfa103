import { Pencil, RefreshCw, Trash2 } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import {
  CheckDomainClaimDocument,
  RemoveDomainClaimDocument,
  type DomainClaimFragment,
} from "../api/operations";
import { useAction } from "../api/useAction";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { Card } from "../kit/Card";
import { confirm } from "../kit/confirm";
import { CopyButton } from "../kit/CopyButton";
import { formatDate, sentence } from "../kit/format";
import { Menu } from "../kit/Menu";
import { Notice } from "../kit/Notice";
import { Time } from "../kit/Time";
import { toast } from "../kit/toast";
import { DomainDialog } from "./DomainDialog";
import "./settings.css";

interface Props {
  domain: DomainClaimFragment;
  onChanged: () => void;
}

export function DomainCard({ domain, onChanged }: Props): VNode {
  const removal = useAction(RemoveDomainClaimDocument);
  const [editing, setEditing] = useState(false);
  const verified = domain.status === "VERIFIED";

  async function remove(): Promise<void> {
    const sure = await confirm({
      title: `Remove ${domain.host}?`,
      body: verified
        ? "Every link on it stops working until you add and verify it again. Its redirects and app files are kept for then."
        : "Its TXT record will no longer verify it, and its redirects and app files are lost.",
      action: "Remove",
      danger: true,
    });
    if (!sure || !(await removal.run({ id: domain.id }))) return;
    toast("Domain removed");
    onChanged();
  }

  const actions = (
    <>
      <Badge tone={verified ? "ok" : "warn"}>{sentence(domain.status)}</Badge>
      <Menu
        label={`Actions for ${domain.host}`}
        items={[
          { label: "Redirects and app files", icon: Pencil, onSelect: (): void => setEditing(true) },
          { label: "Remove", icon: Trash2, danger: true, onSelect: (): void => void remove() },
        ]}
      />
    </>
  );
  return (
    <Card title={domain.host} actions={actions}>
      {!verified && <Verification domain={domain} />}
      {(verified || domain.rootUrl !== null || domain.notFoundUrl !== null) && (
        <dl class="settings-facts">
          {domain.verifiedAt && (
            <>
              <dt>Verified on</dt>
              <dd>{formatDate(domain.verifiedAt)}</dd>
            </>
          )}
          <dt>Root</dt>
          <dd>{domain.rootUrl ?? "No redirect"}</dd>
          <dt>Unknown codes</dt>
          <dd>{domain.notFoundUrl ?? "No redirect"}</dd>
        </dl>
      )}
      {editing && (
        <DomainDialog
          id={domain.id}
          host={domain.host}
          onSaved={onChanged}
          onClose={() => setEditing(false)}
        />
      )}
    </Card>
  );
}

function Verification({ domain }: { domain: DomainClaimFragment }): VNode {
  const check = useAction(CheckDomainClaimDocument);
  const record = domain.txtRecord;

  async function checkAgain(): Promise<void> {
    if (await check.run({ id: domain.id })) toast("Looking for the record. The result will appear here.");
  }

  return (
    <>
      <p class="wrap-anywhere">
        Publish this record at your DNS provider. Then point {domain.host} at this installation, with an A,
        AAAA or CNAME record.
      </p>
      {record && (
        <dl class="settings-facts settings-record">
          <dt>Type</dt>
          <dd class="mono">TXT</dd>
          <dt>Name</dt>
          <dd>
            <span class="mono">{record.name}</span>
            <CopyButton text={record.name} label="Copy the record’s name" />
          </dd>
          <dt>Value</dt>
          <dd>
            <span class="mono">{record.value}</span>
            <CopyButton text={record.value} label="Copy the record’s value" />
          </dd>
        </dl>
      )}
      {domain.problem && <Notice tone="warn">{domain.problem}</Notice>}
      <div class="row">
        <Button icon={RefreshCw} busy={check.busy} onClick={() => void checkAgain()}>
          Check again
        </Button>
        <span class="muted small">
          {domain.checkedAt ? (
            <>
              Last checked <Time at={domain.checkedAt} ago />
            </>
          ) : (
            "Not checked yet"
          )}
        </span>
      </div>
    </>
  );
}
