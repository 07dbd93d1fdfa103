import type { JSX } from "preact";
import { CircleCheck, RotateCw, Trash2 } from "lucide-preact";
import {
  AdminFailedTasksDocument,
  ClearFailedTasksDocument,
  DeleteFailedTaskDocument,
  RetryFailedTaskDocument,
  type QueueRowFragment,
} from "../api/operations";
import { useAction } from "../api/useAction";
import { useQuery } from "../api/useQuery";
import { Button } from "../kit/Button";
import { confirm } from "../kit/confirm";
import { Dialog } from "../kit/Dialog";
import { Empty } from "../kit/Empty";
import { Loaded } from "../kit/Loaded";
import { Notice } from "../kit/Notice";
import { Time } from "../kit/Time";
import { toast } from "../kit/toast";
import "./admin.css";

interface Props {
  queue: QueueRowFragment;
  onChange: () => void;
  onClose: () => void;
}

export function FailedTasksDialog({ queue, onChange, onClose }: Props): JSX.Element {
  const { name } = queue;
  const failures = useQuery(AdminFailedTasksDocument, { queue: name }, { pollMs: 5000 });
  const retry = useAction(RetryFailedTaskDocument);
  const remove = useAction(DeleteFailedTaskDocument);
  const clear = useAction(ClearFailedTasksDocument);
  const busy = retry.busy || remove.busy || clear.busy;

  async function runAndReload(call: Promise<unknown>, outcome: string): Promise<void> {
    if (await call) toast(outcome);
    failures.reload();
    onChange();
  }

  async function askToDelete(id: string): Promise<void> {
    if (
      await confirm({
        title: "Delete this failure?",
        body: "Its error is lost, and nothing runs again.",
        action: "Delete",
        danger: true,
      })
    )
      await runAndReload(remove.run({ queue: name, id }), "Failure deleted");
  }

  async function askToClear(): Promise<void> {
    if (
      await confirm({
        title: `Clear the failures of ${name}?`,
        body: "Their errors are lost, and nothing runs again.",
        action: "Clear",
        danger: true,
      })
    )
      await runAndReload(clear.run({ queue: name }), "Failures cleared");
  }

  return (
    <Dialog title={`Failed tasks of ${name}`} onClose={onClose} wide>
      <Loaded query={failures}>
        {({ failedTasks }) =>
          failedTasks?.length ? (
            <div class="stack">
              <div class="spread">
                <p class="muted small">
                  {queue.everySeconds
                    ? "The job also runs again by itself in its next period."
                    : "These tasks are sent again by themselves, so they need no retry."}
                </p>
                <Button small disabled={busy} onClick={() => void askToClear()}>
                  Clear all
                </Button>
              </div>
              {queue.paused && (
                <Notice tone="warn">This queue is paused. Nothing runs until you resume it.</Notice>
              )}
              <ul class="admin-items">
                {failedTasks.map(({ id, failedAt, error }) => (
                  <li key={id}>
                    <div class="spread">
                      <Time at={failedAt} ago />
                      <div class="row">
                        {queue.everySeconds !== null && (
                          <Button
                            small
                            icon={RotateCw}
                            disabled={busy || queue.paused}
                            onClick={() =>
                              void runAndReload(retry.run({ queue: name, id }), `Queued a run of ${name}`)
                            }
                          >
                            Retry
                          </Button>
                        )}
                        <Button
                          small
                          tone="quiet"
                          icon={Trash2}
                          disabled={busy}
                          onClick={() => void askToDelete(id)}
                        >
                          Delete
                        </Button>
                      </div>
                    </div>
                    <p class="admin-quote mono">{error}</p>
                    <p class="muted small wrap-anywhere">Task {id}</p>
                  </li>
                ))}
              </ul>
            </div>
          ) : (
            <Empty icon={CircleCheck} title="No failed tasks">
              A queue keeps its last 100 failures for 7 days.
            </Empty>
          )
        }
      </Loaded>
    </Dialog>
  );
}
