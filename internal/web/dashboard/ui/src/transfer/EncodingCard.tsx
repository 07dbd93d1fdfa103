import type { VNode } from "preact";
import type { ImportDetailFragment } from "../api/operations";
import { Card } from "../kit/Card";
import { ChoiceField } from "../settings/ChoiceField";

type Reading = ImportDetailFragment["preview"]["encodings"][number];

interface Props {
  readings: Reading[];
  value: string | null;
  onValue: (encoding: string) => void;
}

const languages = new Map([
  ["windows-1252", "Western European"],
  ["windows-1250", "Central European"],
  ["windows-1251", "Cyrillic"],
  ["windows-1253", "Greek"],
  ["windows-1254", "Turkish"],
  ["windows-1255", "Hebrew"],
  ["windows-1256", "Arabic"],
  ["windows-1257", "Baltic"],
  ["windows-1258", "Vietnamese"],
  ["windows-874", "Thai"],
  ["euc-kr", "Korean"],
  ["shift_jis", "Japanese"],
  ["gb18030", "Simplified Chinese"],
  ["big5", "Traditional Chinese"],
  ["koi8-r", "Russian, Unix"],
  ["macintosh", "Western European, Mac"],
]);

export function EncodingCard({ readings, value, onValue }: Props): VNode {
  return (
    <Card
      title="Encoding"
      description="The file is not UTF-8, and does not say what it is. If no choice reads right, save the file as UTF-8 and upload it again."
    >
      <ChoiceField
        label="Which of these reads right?"
        across
        value={value ?? ""}
        onValue={onValue}
        options={readings.map(({ encoding, cells }) => ({
          value: encoding,
          label: `${languages.get(encoding) ?? "Other"} (${encoding})`,
          hint: cells.join(" · "),
        }))}
      />
    </Card>
  );
}
