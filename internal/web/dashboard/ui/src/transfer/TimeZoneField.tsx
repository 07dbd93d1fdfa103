import type { VNode } from "preact";
import { SelectField } from "../kit/SelectField";
import { browserZone } from "../kit/zone";

interface Props {
  value: string;
  onValue: (zone: string) => void;
  hint: string;
  error?: string | undefined;
}

export function TimeZoneField({ value, onValue, hint, error }: Props): VNode {
  const zones = new Set(["UTC", browserZone(), ...Intl.supportedValuesOf("timeZone"), value]);
  const options = [...zones].map((zone: string) => ({ value: zone, label: zone.replaceAll("_", " ") }));
  return (
    <SelectField
      label="Time zone"
      value={value}
      onValue={onValue}
      options={options}
      hint={hint}
      error={error}
    />
  );
}
