import type { VNode } from "preact";
import { useState } from "preact/hooks";
import {
  StartImportDocument,
  type DateOrder,
  type ImportColumnsFragment,
  type ImportConflict,
  type ImportDetailFragment,
} from "../api/operations";
import { useMutation } from "../api/useMutation";
import { Button } from "../kit/Button";
import { Card } from "../kit/Card";
import { Checkbox } from "../kit/Checkbox";
import { ChipsField } from "../kit/ChipsField";
import { Form } from "../kit/Form";
import { Notice } from "../kit/Notice";
import { SelectField } from "../kit/SelectField";
import { useFields } from "../kit/useFields";
import { useViewer } from "../session/viewer";
import { type Choice, ChoiceField } from "../settings/ChoiceField";
import { ColumnsCard } from "./ColumnsCard";
import { DomainField } from "./DomainField";
import { corrections, mappingOf } from "./mapping";
import { confirmOverwrite } from "./confirmOverwrite";
import { TimeZoneField } from "./TimeZoneField";

interface Props {
  job: ImportDetailFragment;
  preview: ImportColumnsFragment;
  encoding: string | null;
  onStarted: (job: ImportDetailFragment) => void;
  onBack?: () => void;
}

const conflicts: Choice<ImportConflict>[] = [
  { value: "SKIP", label: "Skip the row", hint: "It is listed in the report." },
  {
    value: "UPDATE",
    label: "Update the link",
    hint: "If it is this workspace’s. An empty cell changes nothing.",
  },
  { value: "NEW_CODE", label: "Give it a new code", hint: "The existing link stays as it is." },
];

const dateOrders: { value: DateOrder | ""; label: string }[] = [
  { value: "", label: "As the file shows" },
  { value: "DMY", label: "Day first (3 April)" },
  { value: "MDY", label: "Month first (4 March)" },
  { value: "YMD", label: "Year first (24 April 2003)" },
];

export function ImportForm({ job, preview, encoding, onStarted, onBack }: Props): VNode {
  const viewer = useViewer();
  const { settings } = job;
  const [mapping, setMapping] = useState(() => mappingOf(preview, settings?.mapping ?? []));
  const [onConflict, setOnConflict] = useState<ImportConflict>(settings?.onConflict ?? "SKIP");
  const [lift, setLift] = useState(settings?.liftRestrictions ?? false);
  const start = useMutation(StartImportDocument);
  const { problems } = start;
  const [{ domain, dateOrder, timeZone, tags }, bind] = useFields(
    {
      domain: settings?.domain ?? "",
      dateOrder: settings?.dateOrder ?? ("" as const),
      timeZone: settings?.timeZone ?? "UTC",
      tags: settings?.tags ?? [],
    },
    problems,
  );
  const ofLinks = job.kind === "LINKS";
  const lacksDestination = ofLinks && ![...mapping.values()].includes("url");

  async function run(dryRun: boolean): Promise<void> {
    const input = {
      dryRun,
      onConflict,
      liftRestrictions: lift && onConflict === "UPDATE",
      timeZone,
      encoding,
      tags,
      mapping: corrections(mapping, preview.mapping),
      domain: domain || null,
      dateOrder: dateOrder || null,
    };
    if (!(await confirmOverwrite(input))) return;
    const started = await start.run({ id: job.id, input });
    if (started?.import) onStarted(started.import);
  }

  return (
    <Form onSubmit={() => run(true)} problems={problems} shown={["domain", "dateOrder", "timeZone", "tags"]}>
      <ColumnsCard kind={job.kind} preview={preview} mapping={mapping} onMapping={setMapping} />
      <Card title="Options">
        {ofLinks && (
          <ChoiceField
            label="When a row’s code is taken"
            across
            value={onConflict}
            onValue={setOnConflict}
            options={conflicts.filter(({ value }) => value !== "UPDATE" || viewer.can("CHANGE_LINKS"))}
          />
        )}
        {onConflict === "UPDATE" && (
          <Checkbox
            label="Let rows lift caps, starts, expiries and passwords, and let an export enable links"
            checked={lift}
            onValue={setLift}
          />
        )}
        <div class="fields">
          <SelectField
            label="Date order"
            hint="How to read 03/04/24."
            {...bind("dateOrder")}
            options={dateOrders}
          />
          <TimeZoneField hint="For times without an offset." {...bind("timeZone")} />
        </div>
        <div class="fields">
          <DomainField
            unset="Each link’s own"
            hint={
              ofLinks
                ? "A link whose own is not verified here gets the default domain."
                : "Choose as you did for the links."
            }
            {...bind("domain")}
          />
          {ofLinks && (
            <ChipsField
              label="Tags for every link"
              hint="A tag makes these links easy to find later."
              {...bind("tags")}
            />
          )}
        </div>
      </Card>
      {lacksDestination && <Notice tone="warn">Choose the column that holds the destination URL.</Notice>}
      <div class="actions">
        {onBack && (
          <Button tone="quiet" onClick={onBack}>
            Back to the results
          </Button>
        )}
        <Button disabled={lacksDestination || start.busy} onClick={() => void run(false)}>
          Import now
        </Button>
        <Button type="submit" tone="primary" disabled={lacksDestination} busy={start.busy}>
          Start with a dry run
        </Button>
      </div>
    </Form>
  );
}
