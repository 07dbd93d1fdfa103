import type { JSX } from "preact";
import { ScanSearch, SearchX } from "lucide-preact";
import { InspectLinkDocument, type InspectedLinkFactsFragment } from "../api/operations";
import { useQuery } from "../api/useQuery";
import { Badge } from "../kit/Badge";
import { Card } from "../kit/Card";
import { Empty } from "../kit/Empty";
import { bareUrl, formatDateTime, sentence } from "../kit/format";
import { Loaded } from "../kit/Loaded";
import { useSearch } from "../kit/navigation";
import { Notice } from "../kit/Notice";
import { Reports } from "./Reports";
import { SearchForm } from "./SearchForm";
import { TakedownButton } from "./TakedownDialog";
import "./admin.css";

export function LinkInspector(): JSX.Element {
  const [{ id, link }, setSearch] = useSearch();
  const asked = id ? { id } : link ? { shortUrl: link } : null;
  const inspection = useQuery(InspectLinkDocument, asked);

  return (
    <div class="stack">
      <SearchForm
        label="Short URL or code"
        value={link}
        onSearch={(value) => setSearch({ link: value, id: undefined })}
      />
      {asked ? (
        <Loaded query={inspection}>
          {({ inspectLink }) =>
            inspectLink ? (
              <LinkFacts link={inspectLink} onChange={inspection.reload} />
            ) : (
              <Card>
                <Empty icon={SearchX} title="No such link">
                  It is unknown or has been deleted. Case matters in a code.
                </Empty>
              </Card>
            )
          }
        </Loaded>
      ) : (
        <Card>
          <Empty icon={ScanSearch} title="Inspect any workspace’s link">
            See where it leads, what blocks it and what was reported, without visiting it.
          </Empty>
        </Card>
      )}
    </div>
  );
}

function hostOf(url: string | undefined): string | undefined {
  return url && URL.canParse(url) ? new URL(url).hostname || undefined : undefined;
}

function LinkFacts({
  link,
  onChange,
}: {
  link: InspectedLinkFactsFragment;
  onChange: () => void;
}): JSX.Element {
  const { id, shortUrl, workspaceId, workspaceName, destinations, status } = link;
  return (
    <Card>
      <div class="spread">
        <div class="row">
          <span class="admin-name wrap-anywhere">{bareUrl(shortUrl)}</span>
          <Badge tone={status === "ACTIVE" ? "ok" : status === "BLOCKED" ? "danger" : "warn"}>
            {sentence(status)}
          </Badge>
          {link.caution && <Badge tone="warn">Shows the caution page</Badge>}
        </div>
        <TakedownButton
          label="Take down"
          target={{ linkId: id, shortUrl, workspaceId, workspaceName, host: hostOf(destinations[0]) }}
          onDone={onChange}
        />
      </div>
      {link.blocks.map((block, index) => (
        <Notice key={index} tone="danger" title={`Blocked by: ${sentence(block.source)}`}>
          <span class="wrap-anywhere">{block.reason}</span>
          {block.expiresAt && ` (until ${formatDateTime(block.expiresAt)}, unless renewed)`}
        </Notice>
      ))}
      <dl class="admin-facts">
        <dt>Leads to</dt>
        <dd>
          {destinations.map((url) => (
            <p key={url} class="mono">
              {url}
            </p>
          ))}
        </dd>
        <dt>Workspace</dt>
        <dd>{workspaceName}</dd>
        <dt>Created</dt>
        <dd>{formatDateTime(link.createdAt)}</dd>
        <dt>Reports</dt>
        <dd>
          <Reports linkId={id} url={destinations[0]} />
        </dd>
      </dl>
    </Card>
  );
}
