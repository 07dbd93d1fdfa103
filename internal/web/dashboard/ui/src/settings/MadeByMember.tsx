import type { VNode } from "preact";
import { MemberKeysDocument, WebhookListDocument } from "../api/operations";
import { usePages } from "../api/usePages";
import { Loaded } from "../kit/Loaded";
import { Paged } from "../kit/Paged";
import { TakeOverButton } from "./TakeOverButton";
import "./settings.css";

/** Lists the keys and webhooks that depend on a member, before that member loses their rights. */
export function MadeByMember({ userId, canTakeOver }: { userId: string; canTakeOver: boolean }): VNode {
  const keys = usePages(MemberKeysDocument, { userId }, (result) => {
    const { apiKeys } = result;
    return apiKeys && { ...apiKeys, nodes: apiKeys.nodes.filter((key) => !key.revokedAt) };
  });
  // One page holds all the webhooks that a workspace can have.
  const webhooks = usePages(WebhookListDocument, {}, (result) => result.webhooks);
  const none = <p class="muted small">None</p>;

  return (
    <div class="settings-made">
      <h3>API keys</h3>
      <Paged pages={keys} empty={none}>
        {(rows) => (
          <ul aria-label="API keys">
            {rows.map((key) => (
              <li key={key.id}>
                {key.name} <span class="mono muted small">{key.hint}…</span>
              </li>
            ))}
          </ul>
        )}
      </Paged>
      <h3>Webhooks</h3>
      <Loaded query={webhooks}>
        {(all) => {
          const rows = all.filter((webhook) => webhook.makerId === userId);
          if (rows.length === 0) return none;
          return (
            <ul aria-label="Webhooks">
              {rows.map((webhook) => (
                <li key={webhook.id} class="spread">
                  <span class="mono small">{webhook.url}</span>
                  {canTakeOver && <TakeOverButton webhook={webhook} onTaken={webhooks.reload} />}
                </li>
              ))}
            </ul>
          );
        }}
      </Loaded>
    </div>
  );
}
