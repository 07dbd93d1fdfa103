import { History } from "lucide-preact";
import type { JSX } from "preact";
import {
  type LinkVersionRowFragment,
  LinkVersionsDocument,
  RestoreLinkVersionDocument,
} from "../api/operations";
import { useAction } from "../api/useAction";
import { usePages } from "../api/usePages";
import { Empty } from "../kit/Empty";
import { Paged } from "../kit/Paged";
import { confirm } from "../kit/confirm";
import { formatDateTime } from "../kit/format";
import { toast } from "../kit/toast";
import { useViewer } from "../session/viewer";
import { LinkFrame } from "./LinkFrame";
import { Version } from "./Version";
import "./history.css";

export function HistoryPage({ id }: { id: string }): JSX.Element {
  const { can } = useViewer();
  const pages = usePages(LinkVersionsDocument, { id }, (result) => result.linkHistory);
  const restoration = useAction(RestoreLinkVersionDocument);

  async function restore({ revision, at }: LinkVersionRowFragment): Promise<void> {
    const agreed = await confirm({
      title: `Restore version ${revision}?`,
      body: `The link gets the code and settings that it had on ${formatDateTime(at)}. Its password and clicks stay as they are, and you can undo this here.`,
      action: "Restore",
    });
    if (!agreed || !(await restoration.run({ id, revision }))) return;
    toast(`Version ${revision} restored`);
    pages.reload();
  }

  return (
    <LinkFrame id={id} tab="history" revision={pages.data?.[0]?.revision}>
      <Paged
        pages={pages}
        empty={
          <Empty icon={History} title="No history yet">
            Every change to this link will be listed here.
          </Empty>
        }
      >
        {(versions) => (
          <ol class="history-list" aria-label="Versions">
            {/* A version's old values are in the next one, so a page's last waits for the next page. */}
            {(pages.hasMore ? versions.slice(0, -1) : versions).map((version, i) => (
              <Version
                key={version.revision}
                version={version}
                previous={versions[i + 1]}
                current={i === 0}
                onRestore={i > 0 && can("CHANGE_LINKS") ? () => void restore(version) : undefined}
              />
            ))}
          </ol>
        )}
      </Paged>
    </LinkFrame>
  );
}
