import type { VNode } from "preact";
import type { Option } from "./SelectField";

interface Props<Value extends string> {
  label: string;
  value: Value;
  onValue: (value: NoInfer<Value>) => void;
  options: readonly Option<Value>[];
}

export function Segmented<Value extends string>({ label, value, onValue, options }: Props<Value>): VNode {
  return (
    <div class="segmented" role="group" aria-label={label}>
      {options.map((option) => (
        <button
          key={option.value}
          type="button"
          aria-pressed={option.value === value}
          disabled={option.disabled}
          onClick={() => onValue(option.value)}
        >
          {option.label}
        </button>
      ))}
    </div>
  );
}
