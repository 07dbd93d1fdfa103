import { KeyRound, Plus } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { ApiKeyListDocument, RevokeApiKeyDocument, type ApiKeyRowFragment } from "../api/operations";
import { useAction } from "../api/useAction";
import { usePages } from "../api/usePages";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { Card } from "../kit/Card";
import { confirm } from "../kit/confirm";
import { Empty } from "../kit/Empty";
import { formatDate } from "../kit/format";
import { Page } from "../kit/Page";
import { PagedTable } from "../kit/PagedTable";
import { Time } from "../kit/Time";
import { toast } from "../kit/toast";
import { useViewer } from "../session/viewer";
import { KeyDialog } from "./KeyDialog";
import { scopeLabel } from "./scopes";
import "./settings.css";

type Key = ApiKeyRowFragment;

export function KeysPage(): VNode {
  const { can } = useViewer();
  const keys = usePages(ApiKeyListDocument, {}, (result) => result.apiKeys);
  const revocation = useAction(RevokeApiKeyDocument);
  const [creating, setCreating] = useState(false);

  async function revoke({ id, name }: Key): Promise<void> {
    const sure = await confirm({
      title: `Revoke ${name}?`,
      body: "Whatever uses this key, or a key that it made, stops working within seconds. Their webhooks stop until an owner takes them over. This cannot be undone.",
      action: "Revoke",
      danger: true,
    });
    if (!sure || !(await revocation.run({ id }))) return;
    toast("Key revoked");
    // The keys that it made are revoked too.
    keys.reload();
  }

  function actions(key: Key): VNode {
    if (key.revokedAt) return <Badge>Revoked</Badge>;
    if (expired(key)) return <Badge tone="warn">Expired</Badge>;
    return (
      <Button small aria-label={`Revoke ${key.name}`} onClick={() => void revoke(key)}>
        Revoke
      </Button>
    );
  }

  return (
    <Page
      title="API keys"
      description={`Let a program work in this workspace, through GraphQL or REST.${can("MANAGE") ? "" : " You see only your own keys."}`}
      actions={
        can("CREATE_LINKS") && (
          <Button tone="primary" icon={Plus} onClick={() => setCreating(true)}>
            Create key
          </Button>
        )
      }
    >
      <Card flush>
        <PagedTable
          label="API keys"
          pages={keys}
          empty={
            <Empty icon={KeyRound} title="No API keys yet">
              {can("CREATE_LINKS")
                ? "Give each program its own key, with only the scopes that it needs."
                : "Editors and owners can make them."}
            </Empty>
          }
          rowKey={(key) => key.id}
          columns={[
            { header: "Key", cell: (key) => <Summary apiKey={key} /> },
            { header: "Made by", wide: true, cell: (key) => <span class="wrap-anywhere">{maker(key)}</span> },
            { header: "Last used", wide: true, cell: lastUse },
            { header: "Expires", wide: true, cell: expiry },
          ]}
          actions={actions}
        />
      </Card>
      {creating && <KeyDialog onCreated={keys.reload} onClose={() => setCreating(false)} />}
    </Page>
  );
}

function Summary({ apiKey }: { apiKey: Key }): VNode {
  return (
    <div class="settings-cell">
      <span>
        <strong>{apiKey.name}</strong> <span class="mono muted small">{apiKey.hint}…</span>
      </span>
      <span class="muted small">{apiKey.scopes.map(scopeLabel).join(", ")}</span>
      <span class="muted small settings-phone-only">
        Made by: {maker(apiKey)} · Last used: {lastUse(apiKey)} · Expires: {expiry(apiKey)}
      </span>
    </div>
  );
}

function maker(key: Key): string {
  return key.makerEmail ?? (key.makerId ? "Erased user" : "Admin key");
}

function lastUse(key: Key): VNode | string {
  return key.lastUsedAt ? <Time at={key.lastUsedAt} ago /> : "Never";
}

function expiry(key: Key): string {
  return key.expiresAt ? formatDate(key.expiresAt) : "Never";
}

function expired(key: Key): boolean {
  return key.expiresAt !== null && Date.parse(key.expiresAt) <= Date.now();
}
