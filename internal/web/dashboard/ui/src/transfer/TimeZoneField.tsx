import type { VNode } from "preact";
import { SelectField } from "../kit/SelectField";
import { browserZone, zoneName } from "../kit/zone";

interface Props {
  value: string;
  onValue: (zone: string) => void;
  hint: string;
  error?: string | undefined;
}

export function TimeZoneField(props: Props): VNode {
  const zones = new Set(["UTC", browserZone(), ...Intl.supportedValuesOf("timeZone"), props.value]);
  const options = [...zones].map((zone) => ({ value: zone, label: zoneName(zone) }));
  return <SelectField label="Time zone" options={options} {...props} />;
}
