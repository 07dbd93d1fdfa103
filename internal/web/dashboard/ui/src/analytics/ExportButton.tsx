import { Download } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { noProblems } from "../api/problems";
import { FormDialog } from "../kit/FormDialog";
import { IconButton } from "../kit/IconButton";
import { SelectField } from "../kit/SelectField";
import { useFields } from "../kit/useFields";
import { DownloadState } from "../transfer/DownloadState";
import { exportFileName, groupings } from "../transfer/exportQuery";
import { downloadAs, useTransfer } from "../transfer/useTransfer";
import { filteredDimensions, parameterOf } from "./dimensions";
import { periodOf } from "./range";
import type { Facts, Subject } from "./subject";
import type { View } from "./useView";

interface Props {
  subject: Subject;
  facts: Facts;
  view: View;
}

const singles = [
  { value: "clicks", label: "Single click" },
  { value: "conversions", label: "Single conversion" },
];

const formats = [
  { value: "csv", label: "CSV, for a spreadsheet" },
  { value: "jsonl", label: "JSON Lines, for a program" },
];

/** The parameters that ask for the clicks that the page shows. */
function shownClicks({ subject, facts, view: { range, zone, filter } }: Props): URLSearchParams {
  const { from, to } = periodOf(range, zone, facts.since, new Date());
  const query = new URLSearchParams({ from: from ?? facts.since, time_zone: zone, ...(to && { to }) });
  for (const dimension of filteredDimensions(filter))
    query.set(parameterOf(dimension), filter[dimension] ?? "");
  if (subject.kind === "tag") query.set("tag", subject.tag);
  if (subject.kind === "bundle") query.set("bundle", subject.id);
  if (facts.shortUrl) query.set("code", facts.shortUrl);
  return query;
}

export function ExportButton(props: Props): VNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <IconButton icon={Download} label="Export these figures" onClick={() => setOpen(true)} />
      {open && <ExportDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}

function ExportDialog({ onClose, ...props }: Props & { onClose: () => void }): VNode {
  const transfer = useTransfer();
  const [{ by, format }, bind] = useFields({ by: "day", format: "csv" });
  const rows = groupings.filter(({ value }) => value !== "tag" || props.subject.kind === "workspace");

  function save(): Promise<void> {
    const kind = by === "clicks" || by === "conversions" ? by : "stats";
    const query = shownClicks(props);
    query.set("format", format);
    if (kind === "stats") query.set("by", by);
    if (kind !== "clicks" && props.view.goal) query.set("conversion", props.view.goal);
    const download = downloadAs(
      `/api/v1/exports/${kind}?${query.toString()}`,
      exportFileName(kind, { by, format }),
    );
    return transfer.run((signal, onBytes) => download(signal, onBytes).then(onClose));
  }

  return (
    <FormDialog
      title="Export these figures"
      action="Download"
      mutation={{ busy: transfer.busy, problems: noProblems }}
      onSubmit={save}
      onClose={onClose}
    >
      <p class="muted">The file has this page’s range, time zone and filters.</p>
      <div class="fields">
        <SelectField label="One row for each" options={[...rows, ...singles]} {...bind("by")} />
        <SelectField label="Format" options={formats} {...bind("format")} />
      </div>
      <DownloadState transfer={transfer} />
    </FormDialog>
  );
}
