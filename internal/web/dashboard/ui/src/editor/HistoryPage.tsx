import { History } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type LinkVersionRowFragment, LinkVersionsDocument } from "../api/operations";
import { usePages } from "../api/usePages";
import { Empty } from "../kit/Empty";
import { Paged } from "../kit/Paged";
import { useViewer } from "../session/viewer";
import { LinkFrame } from "./LinkFrame";
import { RestoreDialog } from "./RestoreDialog";
import { Version } from "./Version";
import "./history.css";

export function HistoryPage({ id }: { id: string }): JSX.Element {
  const { can } = useViewer();
  const pages = usePages(LinkVersionsDocument, { id }, (result) => result.linkHistory);
  const [restoring, setRestoring] = useState<LinkVersionRowFragment>();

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
          <ol class="panel" aria-label="Versions">
            {/* A version's old values are in the next one, so a page's last waits for the next page. */}
            {(pages.hasMore ? versions.slice(0, -1) : versions).map((version, i) => (
              <Version
                key={version.revision}
                version={version}
                previous={versions[i + 1]}
                current={i === 0}
                onRestore={i > 0 && can("CHANGE_LINKS") ? () => setRestoring(version) : undefined}
              />
            ))}
          </ol>
        )}
      </Paged>
      {restoring && (
        <RestoreDialog
          id={id}
          version={restoring}
          onRestored={pages.reload}
          onClose={() => setRestoring(undefined)}
        />
      )}
    </LinkFrame>
  );
}
