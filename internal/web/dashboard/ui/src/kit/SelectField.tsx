import { ChevronDown } from "lucide-preact";
import type { VNode } from "preact";
import { Field, type FieldProps } from "./Field";

export interface Option<Value extends string> {
  value: Value;
  label: string;
  disabled?: boolean;
}

interface Props<Value extends string> extends FieldProps {
  value: Value;
  onValue: (value: NoInfer<Value>) => void;
  options: readonly Option<Value>[];
  disabled?: boolean;
}

export function SelectField<Value extends string>({
  value,
  onValue,
  options,
  disabled,
  ...field
}: Props<Value>): VNode {
  return (
    <Field {...field}>
      {(controlProps) => (
        <div class="select">
          <select
            {...controlProps}
            class="input"
            value={value}
            disabled={disabled}
            onChange={(event) => onValue(event.currentTarget.value as Value)}
          >
            {options.map((option) => (
              <option key={option.value} value={option.value} disabled={option.disabled}>
                {option.label}
              </option>
            ))}
          </select>
          <ChevronDown size={16} aria-hidden />
        </div>
      )}
    </Field>
  );
}
