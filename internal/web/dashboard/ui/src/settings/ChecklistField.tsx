import type { VNode } from "preact";
import { Checkbox } from "../kit/Checkbox";
import type { Choice } from "./ChoiceField";
import "./settings.css";

interface Props<T extends string> {
  label: string;
  value: T[];
  onValue: (values: T[]) => void;
  options: Choice<T>[];
  error: string | undefined;
}

export function ChecklistField<T extends string>({
  label,
  value: values,
  onValue,
  options,
  error,
}: Props<T>): VNode {
  return (
    <fieldset class="settings-options">
      <legend>{label}</legend>
      <div class="settings-across">
        {options.map((option) => (
          <Checkbox
            key={option.value}
            label={option.label}
            hint={option.hint}
            checked={values.includes(option.value)}
            onValue={(on) =>
              onValue(on ? [...values, option.value] : values.filter((value) => value !== option.value))
            }
          />
        ))}
      </div>
      {error && (
        <p class="settings-options-error small" role="alert">
          {error}
        </p>
      )}
    </fieldset>
  );
}
