import type { JSX } from "preact";
import { Radar } from "lucide-preact";
import { ProviderBudgetsDocument } from "../api/operations";
import { useQuery } from "../api/useQuery";
import { Card } from "../kit/Card";
import { Empty } from "../kit/Empty";
import { formatAgo, formatCount, plural } from "../kit/format";
import { Loaded } from "../kit/Loaded";
import { Notice } from "../kit/Notice";
import { Progress } from "../kit/Progress";
import "./admin.css";

export function ProviderBudgets(): JSX.Element {
  const budgets = useQuery(ProviderBudgetsDocument, {}, { pollMs: 10_000 });
  return (
    <Card title="Remote providers" description="Each has a daily budget of requests, shared by all workers.">
      <Loaded query={budgets}>
        {({ providerBudgets }) =>
          providerBudgets?.length ? (
            <ul class="admin-items">
              {providerBudgets.map(({ provider, used, limit, resetsAt, backlog, error }) => (
                <li key={provider}>
                  <div class="spread">
                    <span class="admin-name">{provider}</span>
                    <span class="numeric">
                      {formatCount(used)} of {plural(limit, "request")}
                    </span>
                  </div>
                  <Progress label={`Today’s requests to ${provider}`} value={used} max={limit} />
                  <p class="muted small">
                    Resets {formatAgo(resetsAt)}. Waiting for a first check: {plural(backlog, "link")}.
                  </p>
                  {error && (
                    <Notice tone="danger" title="The last request failed">
                      <span class="wrap-anywhere">{error}</span>
                    </Notice>
                  )}
                </li>
              ))}
            </ul>
          ) : (
            <Empty icon={Radar} title="No provider has a key">
              Set HOPLINE_SAFE_BROWSING_KEY or HOPLINE_WEB_RISK_KEY to have destinations checked by Google.
            </Empty>
          )
        }
      </Loaded>
    </Card>
  );
}
