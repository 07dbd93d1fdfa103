import { Download } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../kit/Button";
import { Card } from "../kit/Card";
import { Form } from "../kit/Form";
import { Notice } from "../kit/Notice";
import { Page } from "../kit/Page";
import { useFields } from "../kit/useFields";
import { browserZone } from "../kit/zone";
import { useViewer } from "../session/viewer";
import { type Choice, ChoiceField } from "../settings/ChoiceField";
import { DownloadState } from "./DownloadState";
import { ClickFilters, LinkFilters } from "./ExportFilters";
import { type ExportKind, blankExport, exportFileName, exportPath } from "./exportQuery";
import { downloadAs, useTransfer } from "./useTransfer";

const kinds: Choice<ExportKind>[] = [
  { value: "links", label: "Links", hint: "One row for each link, with its click total." },
  { value: "clicks", label: "Clicks", hint: "One row for each click, by a person or a bot." },
  { value: "conversions", label: "Conversions", hint: "One row for each sign-up, sale or refund." },
  { value: "stats", label: "Statistics", hint: "Totals by day, link, channel and more." },
];

function formats(kind: ExportKind): Choice<string>[] {
  return [
    { value: "csv", label: "CSV", hint: "For a spreadsheet." },
    {
      value: "jsonl",
      label: "JSON Lines",
      hint: kind === "links" ? "Every setting, for a program or another Hopline." : "For a program.",
    },
  ];
}

export function ExportPage(): VNode {
  const viewer = useViewer();
  const transfer = useTransfer();
  const [kind, setKind] = useState<ExportKind>("links");
  const [values, bind] = useFields({ ...blankExport, time_zone: browserZone() });

  return (
    <Page
      title="Export"
      description="Take this workspace’s links, clicks, conversions or statistics with you."
    >
      <Card>
        <Form
          onSubmit={() => transfer.run(downloadAs(exportPath(kind, values), exportFileName(kind, values)))}
        >
          <ChoiceField
            label="What to export"
            across
            value={kind}
            onValue={setKind}
            options={kinds.filter(({ value }) => viewer.can(value === "links" ? "READ_LINKS" : "READ_STATS"))}
          />
          {kind === "links" ? (
            <LinkFilters bind={bind} />
          ) : (
            <ClickFilters bind={bind} grouped={kind === "stats"} />
          )}
          <ChoiceField label="Format" across options={formats(kind)} {...bind("format")} />
          {kind === "links" && values.format === "jsonl" && viewer.can("CHANGE_LINKS") && (
            <Notice>This file has the password hashes of protected links. Keep it private.</Notice>
          )}
          <DownloadState transfer={transfer} />
          <div class="actions">
            <Button type="submit" tone="primary" icon={Download} busy={transfer.busy}>
              Download
            </Button>
          </div>
        </Form>
      </Card>
    </Page>
  );
}
