import type { VNode } from "preact";
import type { ImportColumnsFragment, ImportKind } from "../api/operations";
import { Card } from "../kit/Card";
import { formatCount, plural, sentence } from "../kit/format";
import { SelectField } from "../kit/SelectField";
import { Table } from "../kit/Table";
import { type Mapping, assign, fieldLabels } from "./mapping";
import "./transfer.css";

interface Props {
  kind: ImportKind;
  preview: ImportColumnsFragment;
  mapping: Mapping;
  onMapping: (mapping: Mapping) => void;
}

function recognition({ source, mapping, columns }: Props["preview"], kind: ImportKind): string {
  const found = `${formatCount(mapping.length)} of ${plural(columns.length, "column")} recognised.`;
  if (!source) return `${found} Check what each becomes.`;
  const product = source === "YOURLS" ? source : sentence(source);
  if (kind === "CLICKS") return `Clicks from ${product}: ${found} Import their links first.`;
  if (source === "HOPLINE")
    return `An export from Hopline: ${found} In JSON Lines, rules and the other settings come along without mapping.`;
  return `An export from ${product}: ${found}`;
}

export function ColumnsCard({ kind, preview, mapping, onMapping }: Props): VNode {
  const fieldOptions = [
    { value: "", label: "Leave out" },
    ...[...fieldLabels[kind]].map(([value, label]) => ({ value, label })),
  ];

  function samples(column: string): VNode {
    const index = preview.columns.indexOf(column);
    const cells = preview.rows
      .map((row) => row[index] ?? "")
      .filter(Boolean)
      .slice(0, 3);
    return (
      <div class="transfer-sample">
        <strong class="wrap-anywhere">{column}</strong>
        {cells.map((cell, place) => (
          <div key={place} class="muted small truncate" title={cell}>
            {cell}
          </div>
        ))}
        {cells.length === 0 && <div class="muted small">Empty in the first rows</div>}
      </div>
    );
  }

  function choice(column: string): VNode {
    return (
      <div class="transfer-field">
        <SelectField
          label={`Import ${column} as`}
          hideLabel
          value={mapping.get(column) ?? ""}
          onValue={(field) => onMapping(assign(mapping, column, field))}
          options={fieldOptions}
        />
      </div>
    );
  }

  return (
    <Card title="Columns" description={recognition(preview, kind)} flush>
      <Table
        label="Columns"
        rows={preview.columns}
        rowKey={(column) => column}
        columns={[
          { header: "In the file", cell: samples },
          { header: "Import as", cell: choice },
        ]}
      />
    </Card>
  );
}
