import type { JSX } from "preact";
import { Layers } from "lucide-preact";
import { AdminQueuesDocument, type QueueRowFragment } from "../api/operations";
import { useQuery } from "../api/useQuery";
import { Card } from "../kit/Card";
import { Empty } from "../kit/Empty";
import { formatCount } from "../kit/format";
import { Loaded } from "../kit/Loaded";
import { useSearch } from "../kit/navigation";
import { Page } from "../kit/Page";
import { FailedTasksDialog } from "./FailedTasksDialog";
import { Figures } from "./Figures";
import { QueueTable } from "./QueueTable";
import { WorkerTable } from "./WorkerTable";

export function QueuesPage(): JSX.Element {
  const status = useQuery(AdminQueuesDocument, {}, { pollMs: 2000 });
  const [search, setSearch] = useSearch();
  const opened = status.data?.queues?.find((queue) => queue.name === search.failed);

  return (
    <Page title="Queues" description="The background jobs, refreshed every 2 seconds.">
      <Loaded query={status}>
        {({ queues, queueWorkers }) =>
          queues?.length ? (
            <div class="stack">
              <Totals queues={queues} />
              <Card flush>
                <QueueTable
                  queues={queues}
                  onChange={status.reload}
                  onFailures={(name) => setSearch({ failed: name })}
                />
              </Card>
              <WorkerTable workers={queueWorkers ?? []} />
            </div>
          ) : (
            <Empty icon={Layers} title="No queues">
              They appear once a worker has started.
            </Empty>
          )
        }
      </Loaded>
      {opened && (
        <FailedTasksDialog
          queue={opened}
          onChange={status.reload}
          onClose={() => setSearch({ failed: undefined })}
        />
      )}
    </Page>
  );
}

function Totals({ queues }: { queues: QueueRowFragment[] }): JSX.Element {
  const sum = (field: "waiting" | "running" | "succeededLastMinute" | "failedTaskCount"): string =>
    formatCount(queues.reduce((total, queue) => total + queue[field], 0));
  return (
    <Card>
      <Figures
        figures={{
          Waiting: sum("waiting"),
          Running: sum("running"),
          "Done last minute": sum("succeededLastMinute"),
          "Failures on record": sum("failedTaskCount"),
        }}
      />
    </Card>
  );
}
