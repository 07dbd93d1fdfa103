import type { JSX } from "preact";
import { Ban, Undo2 } from "lucide-preact";
import { TakedownsDocument, UndoTakedownDocument, type TakedownRowFragment } from "../api/operations";
import { useAction } from "../api/useAction";
import { usePages } from "../api/usePages";
import { Button } from "../kit/Button";
import { Card } from "../kit/Card";
import { confirm } from "../kit/confirm";
import { Empty } from "../kit/Empty";
import { shortName } from "../kit/format";
import { href } from "../kit/navigation";
import { PagedTable } from "../kit/PagedTable";
import { Time } from "../kit/Time";
import { toast } from "../kit/toast";
import "./admin.css";

function subjectName({ shortUrl, host, workspaceName }: TakedownRowFragment): string {
  if (shortUrl) return `Link ${shortName({ shortUrl })}`;
  return host ? `Host ${host}` : `Workspace ${workspaceName ?? ""}`;
}

// Two workspaces can have one name.
function subjectKey({ linkId, host, workspaceId }: TakedownRowFragment): string {
  return [linkId, host, workspaceId].join();
}

export function Takedowns(): JSX.Element {
  const takedowns = usePages(TakedownsDocument, {}, (result) => result.takedowns);
  const undo = useAction(UndoTakedownDocument);

  async function askToUndo(takedown: TakedownRowFragment): Promise<void> {
    const { linkId, host, workspaceId } = takedown;
    const body = `${subjectName(takedown)} will work again, unless something else blocks it too.`;
    if (!(await confirm({ title: "Undo this takedown?", body, action: "Undo takedown" }))) return;
    if (!(await undo.run({ subject: { linkId, host, workspaceId } }))) return;
    toast("Takedown undone");
    takedowns.change((nodes) => nodes.filter((other) => subjectKey(other) !== subjectKey(takedown)));
  }

  return (
    <Card flush>
      <PagedTable
        label="Takedowns"
        pages={takedowns}
        empty={
          <Empty icon={Ban} title="No takedowns are in force">
            A link, host or workspace that you take down is listed here until you undo it.
          </Empty>
        }
        rowKey={subjectKey}
        columns={[
          {
            header: "Subject and reason",
            cell: (takedown) => (
              <div class="wrap-anywhere">
                <div class="admin-name">
                  {takedown.linkId ? (
                    <a href={href("/admin/review", { view: "inspect", id: takedown.linkId })}>
                      {subjectName(takedown)}
                    </a>
                  ) : (
                    subjectName(takedown)
                  )}
                </div>
                <div class="muted small">{takedown.reason}</div>
              </div>
            ),
          },
          { header: "Since", wide: true, cell: (takedown) => <Time at={takedown.createdAt} ago /> },
        ]}
        actions={(takedown) => (
          <Button small icon={Undo2} disabled={undo.busy} onClick={() => void askToUndo(takedown)}>
            Undo
          </Button>
        )}
      />
    </Card>
  );
}
