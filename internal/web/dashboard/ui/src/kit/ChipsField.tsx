import { X } from "lucide-preact";
import type { TargetedInputEvent, VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { Field, type FieldProps } from "./Field";

interface Props extends FieldProps {
  value: readonly string[];
  onValue: (values: string[]) => void;
  suggestions?: readonly string[];
  placeholder?: string;
  disabled?: boolean;
}

/** Enter, a comma, a suggestion or leaving the field turns what was typed into a chip. */
export function ChipsField({
  value: values,
  onValue,
  suggestions = [],
  placeholder,
  disabled,
  ...field
}: Props): VNode {
  const [draft, setDraft] = useState("");
  const input = useRef<HTMLInputElement>(null);

  function add(text: string): void {
    const added = text
      .split(",")
      .map((part) => part.trim())
      .filter(Boolean);
    if (added.length > 0) onValue([...new Set([...values, ...added])]);
    setDraft("");
    // If the draft was already empty there is no render to clear the input.
    if (input.current) input.current.value = "";
  }

  function remove(value: string): void {
    onValue(values.filter((other) => other !== value));
    input.current?.focus();
  }

  function onInput({ currentTarget: { value }, inputType }: TargetedInputEvent<HTMLInputElement>): void {
    const picked = (!inputType || inputType === "insertReplacementText") && suggestions.includes(value);
    if (picked || value.includes(",")) add(value);
    else setDraft(value);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.isComposing) return;
    if (event.key === "Enter" && draft) {
      event.preventDefault();
      add(draft);
    } else if (event.key === "Backspace" && !draft && !event.repeat && values.length > 0) {
      onValue(values.slice(0, -1));
    }
  }

  return (
    <Field {...field}>
      {(controlProps) => (
        <div class="input chips">
          {values.map((value) => (
            <span key={value} class="chip">
              <span class="truncate">{value}</span>
              <button
                type="button"
                aria-label={`Remove ${value}`}
                disabled={disabled}
                onClick={() => remove(value)}
              >
                <X size={12} aria-hidden />
              </button>
            </span>
          ))}
          <input
            {...controlProps}
            ref={input}
            list={`${controlProps.id}-suggestions`}
            value={draft}
            placeholder={values.length === 0 ? placeholder : undefined}
            disabled={disabled}
            autocomplete="off"
            autocapitalize="off"
            onInput={onInput}
            onKeyDown={onKeyDown}
            onBlur={() => add(draft)}
          />
          <datalist id={`${controlProps.id}-suggestions`}>
            {suggestions
              .filter((suggestion) => !values.includes(suggestion))
              .map((suggestion) => (
                <option key={suggestion} value={suggestion} />
              ))}
          </datalist>
        </div>
      )}
    </Field>
  );
}
