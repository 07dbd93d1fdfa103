import type { JSX } from "preact";
import { Rss, Trash2 } from "lucide-preact";
import { ListSourcesDocument, RemoveListSourceDocument } from "../api/operations";
import { useAction } from "../api/useAction";
import { useQuery } from "../api/useQuery";
import { Card } from "../kit/Card";
import { confirm } from "../kit/confirm";
import { Empty } from "../kit/Empty";
import { formatCount } from "../kit/format";
import { IconButton } from "../kit/IconButton";
import { Loaded } from "../kit/Loaded";
import { Table } from "../kit/Table";
import { Time } from "../kit/Time";
import { toast } from "../kit/toast";
import { SkippedLines } from "./SkippedLines";
import "./admin.css";

const since = (at: string | null): JSX.Element =>
  at ? <Time at={at} ago /> : <span class="muted">Never</span>;

export function ListSources(): JSX.Element {
  const sources = useQuery(ListSourcesDocument, {}, { pollMs: 10_000 });
  const remove = useAction(RemoveListSourceDocument);

  async function askToRemove(id: string, name: string): Promise<void> {
    const body =
      "What it alone blocked is unblocked. A worker that still has it in HOPLINE_BLOCKLISTS loads it again.";
    if (!(await confirm({ title: `Remove ${name}?`, body, action: "Remove", danger: true }))) return;
    if (await remove.run({ id })) toast("Source removed");
    sources.reload();
  }

  return (
    <Card
      title="Files and feeds"
      description="When one fails to load, its last good version stays in force."
      flush
    >
      <Loaded query={sources}>
        {({ listSources }) =>
          listSources?.length ? (
            <Table
              label="Files and feeds"
              rows={listSources}
              rowKey={(source) => source.id}
              columns={[
                {
                  header: "Source",
                  cell: (source) => (
                    <div class="wrap-anywhere">
                      <div class="admin-name">{source.name}</div>
                      {source.error && <div class="admin-error small">Failed: {source.error}</div>}
                      {source.skippedLineCount > 0 && (
                        <SkippedLines count={source.skippedLineCount} first={source.skippedLines} />
                      )}
                    </div>
                  ),
                },
                { header: "Entries", numeric: true, cell: (source) => formatCount(source.entries) },
                { header: "Loaded", wide: true, cell: (source) => since(source.checkedAt) },
                { header: "Changed", wide: true, cell: (source) => since(source.changedAt) },
              ]}
              actions={({ id, name }) => (
                <IconButton
                  icon={Trash2}
                  label={`Remove ${name}`}
                  onClick={() => void askToRemove(id, name)}
                />
              )}
            />
          ) : (
            <Empty icon={Rss} title="No files or feeds">
              Name them in the worker’s HOPLINE_BLOCKLISTS setting.
            </Empty>
          )
        }
      </Loaded>
    </Card>
  );
}
