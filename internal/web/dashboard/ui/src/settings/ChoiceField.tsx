import type { VNode } from "preact";
import { useId } from "preact/hooks";
import "./settings.css";

export interface Choice<T extends string> {
  value: T;
  label: string;
  hint: string;
}

interface Props<T extends string> {
  label: string;
  value: T;
  onValue: (value: T) => void;
  options: Choice<T>[];
  across?: boolean;
}

/** One of a few options, each of which needs a line of explanation. */
export function ChoiceField<T extends string>({ label, value, onValue, options, across }: Props<T>): VNode {
  const name = useId();
  return (
    <fieldset class="settings-options">
      <legend>{label}</legend>
      <div class={across ? "settings-across" : undefined}>
        {options.map((option) => (
          <label key={option.value} class="settings-choice">
            <input
              type="radio"
              name={name}
              checked={option.value === value}
              onInput={() => onValue(option.value)}
            />
            <span class="settings-cell">
              <strong>{option.label}</strong>
              <span class="muted small">{option.hint}</span>
            </span>
          </label>
        ))}
      </div>
    </fieldset>
  );
}
