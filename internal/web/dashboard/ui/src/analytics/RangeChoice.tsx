import { CalendarDays } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../kit/Button";
import { FormDialog } from "../kit/FormDialog";
import { SelectField } from "../kit/SelectField";
import { TextField } from "../kit/TextField";
import { dayOf, firstOfMonth } from "./calendar";
import { firstDay, isPreset, lastDay, presets, rangeProblem, type Range } from "./range";

interface Props {
  range: Range;
  zone: string;
  onRange: (range: Range) => void;
}

const options = Object.entries({ ...presets, custom: "Custom range" }).map(([value, label]) => ({
  value,
  label,
}));
const days = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });

export function RangeChoice({ range, zone, onRange }: Props): VNode {
  const [editing, setEditing] = useState(false);
  return (
    <div class="row">
      {range.kind === "custom" && (
        <Button
          icon={CalendarDays}
          onClick={() => {
            setEditing(true);
          }}
        >
          {days.formatRange(new Date(range.from), new Date(range.to))}
        </Button>
      )}
      <SelectField
        label="Range"
        hideLabel
        value={editing ? "custom" : range.kind}
        options={options}
        onValue={(kind: string) => {
          if (isPreset(kind)) onRange({ kind });
          else setEditing(true);
        }}
      />
      {editing && (
        <CustomRange
          range={range}
          zone={zone}
          onRange={onRange}
          onClose={() => {
            setEditing(false);
          }}
        />
      )}
    </div>
  );
}

function CustomRange({ range, zone, onRange, onClose }: Props & { onClose: () => void }): VNode {
  const today = dayOf(new Date(), zone);
  const [from, setFrom] = useState(range.kind === "custom" ? range.from : firstOfMonth(today, 0));
  const [to, setTo] = useState(range.kind === "custom" ? range.to : today);
  const [tried, setTried] = useState(false);
  const problem = rangeProblem(from, to);

  function apply(): void {
    setTried(true);
    if (problem) return;
    onRange({ kind: "custom", from, to });
    onClose();
  }

  return (
    <FormDialog title="Custom range" action="Apply" onSubmit={apply} onClose={onClose}>
      <div class="fields">
        <TextField
          label="First day"
          type="date"
          min={firstDay}
          max={lastDay}
          value={from}
          onValue={setFrom}
        />
        <TextField
          label="Last day"
          type="date"
          min={firstDay}
          max={lastDay}
          value={to}
          onValue={setTo}
          error={tried ? problem : undefined}
        />
      </div>
    </FormDialog>
  );
}
