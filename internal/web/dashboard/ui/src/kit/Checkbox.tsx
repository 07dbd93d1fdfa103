import type { VNode } from "preact";
import { Field, type FieldProps } from "./Field";

interface Props extends FieldProps {
  checked: boolean;
  onValue: (checked: boolean) => void;
  disabled?: boolean;
}

export function Checkbox({ checked, onValue, disabled, ...field }: Props): VNode {
  return (
    <Field {...field} inline>
      {(controlProps) => (
        <input
          {...controlProps}
          type="checkbox"
          checked={checked}
          disabled={disabled}
          onChange={(event) => onValue(event.currentTarget.checked)}
        />
      )}
    </Field>
  );
}
