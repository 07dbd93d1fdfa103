import type { JSX } from "preact";
import { CircleAlert, Pause, Play, Zap } from "lucide-preact";
import {
  PauseQueueDocument,
  ResumeQueueDocument,
  RunJobDocument,
  type QueueRowFragment,
} from "../api/operations";
import { useAction } from "../api/useAction";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { confirm } from "../kit/confirm";
import { formatAgo, formatCount } from "../kit/format";
import { Menu } from "../kit/Menu";
import { Table } from "../kit/Table";
import { Time } from "../kit/Time";
import { toast } from "../kit/toast";
import { formatDuration } from "./duration";
import "./admin.css";

interface Handlers {
  onChange: () => void;
  onFailures: (name: string) => void;
}

export function QueueTable({ queues, ...handlers }: Handlers & { queues: QueueRowFragment[] }): JSX.Element {
  return (
    <Table
      label="Queues"
      rows={queues}
      rowKey={(queue) => queue.name}
      columns={[
        { header: "Queue", cell: (queue) => <QueueName queue={queue} /> },
        { header: "Waiting", numeric: true, cell: (queue) => formatCount(queue.waiting) },
        { header: "Running", numeric: true, wide: true, cell: (queue) => formatCount(queue.running) },
        {
          header: "Latency",
          numeric: true,
          wide: true,
          cell: (queue) => (queue.waiting ? formatDuration(queue.latencySeconds) : "–"),
        },
        {
          header: "Per minute",
          numeric: true,
          wide: true,
          cell: (queue) => formatCount(queue.succeededLastMinute),
        },
        { header: "Today", numeric: true, wide: true, cell: (queue) => formatCount(queue.processedToday) },
        {
          header: "Last success",
          wide: true,
          cell: (queue) =>
            queue.lastSucceededAt ? (
              <Time at={queue.lastSucceededAt} ago />
            ) : (
              <span class="muted">None yet</span>
            ),
        },
        {
          header: "Failed",
          numeric: true,
          cell: (queue) =>
            queue.failedTaskCount ? (
              <Button
                small
                tone="danger"
                aria-label={`${queue.failedTaskCount} failed in ${queue.name}`}
                onClick={() => handlers.onFailures(queue.name)}
              >
                {formatCount(queue.failedTaskCount)}
              </Button>
            ) : (
              "0"
            ),
        },
      ]}
      actions={(queue) => <QueueMenu queue={queue} {...handlers} />}
    />
  );
}

function QueueName({ queue }: { queue: QueueRowFragment }): JSX.Element {
  const { everySeconds, nextRunAt } = queue;
  // For a job that runs every few seconds, the next run is always "now".
  const next = nextRunAt && everySeconds && everySeconds > 60 ? `, next ${formatAgo(nextRunAt)}` : "";
  return (
    <>
      <div class="row">
        <span class="admin-name">{queue.name}</span>
        {queue.paused && <Badge tone="warn">Paused</Badge>}
        {queue.workerCount === 0 && <Badge tone="danger">No worker</Badge>}
      </div>
      <div class="muted small">
        {everySeconds ? `Every ${formatDuration(everySeconds)}${next}` : "As tasks arrive"}
      </div>
    </>
  );
}

function QueueMenu({ queue, onChange, onFailures }: Handlers & { queue: QueueRowFragment }): JSX.Element {
  const pause = useAction(PauseQueueDocument);
  const resume = useAction(ResumeQueueDocument);
  const runJob = useAction(RunJobDocument);
  const { name } = queue;

  async function act(
    action: { run: (variables: { queue: string }) => Promise<unknown> },
    outcome: string,
  ): Promise<void> {
    if (!(await action.run({ queue: name }))) return;
    toast(outcome);
    onChange();
  }

  async function askToPause(): Promise<void> {
    const body = queue.everySeconds
      ? "The job will not run until you resume it. A run under way finishes."
      : "Redirects keep working. Clicks wait in the spool, which drops new ones once it is full.";
    if (await confirm({ title: `Pause ${name}?`, body, action: "Pause" })) await act(pause, `Paused ${name}`);
  }

  const runNow = {
    label: "Run now",
    icon: Zap,
    onSelect: (): void => void act(runJob, `Queued a run of ${name}`),
  };
  return (
    <Menu
      label={`Actions for ${name}`}
      items={[
        ...(queue.everySeconds && !queue.paused ? [runNow] : []),
        queue.paused
          ? { label: "Resume", icon: Play, onSelect: () => void act(resume, `Resumed ${name}`) }
          : { label: "Pause", icon: Pause, onSelect: () => void askToPause() },
        { label: "Failed tasks", icon: CircleAlert, onSelect: () => onFailures(name) },
      ]}
    />
  );
}
