import type { JSX } from "preact";
import { ServerOff } from "lucide-preact";
import type { QueueWorkerRowFragment } from "../api/operations";
import { Card } from "../kit/Card";
import { Empty } from "../kit/Empty";
import { plural } from "../kit/format";
import { Table } from "../kit/Table";
import { Time } from "../kit/Time";

export function WorkerTable({ workers }: { workers: QueueWorkerRowFragment[] }): JSX.Element {
  return (
    <Card title="Workers" description="A process that is killed stays listed for up to 15 seconds." flush>
      {workers.length ? (
        <Table
          label="Workers"
          rows={workers}
          rowKey={(worker) => `${worker.host} ${worker.pid} ${worker.startedAt}`}
          columns={[
            { header: "Machine", cell: (worker) => <span class="wrap-anywhere">{worker.host}</span> },
            { header: "Process", cell: (worker) => worker.pid },
            {
              header: "Serves",
              wide: true,
              cell: (worker) => (
                <span title={worker.queues.join(", ")}>{plural(worker.queues.length, "queue")}</span>
              ),
            },
            { header: "Started", cell: (worker) => <Time at={worker.startedAt} ago /> },
          ]}
        />
      ) : (
        <Empty icon={ServerOff} title="No worker is running">
          Clicks are not counted and no job runs until one starts.
        </Empty>
      )}
    </Card>
  );
}
