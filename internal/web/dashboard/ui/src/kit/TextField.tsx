import type { InputHTMLAttributes, VNode } from "preact";
import { classes } from "./classes";
import { Field, type FieldProps } from "./Field";

interface Props extends FieldProps, Omit<InputHTMLAttributes<HTMLInputElement>, "id" | "value"> {
  id?: string;
  /** The id of a datalist. */
  list?: string;
  value: string;
  onValue: (value: string) => void;
}

export function TextField({ label, error, hint, hideLabel, id, onValue, ...rest }: Props): VNode {
  return (
    <Field {...{ label, error, hint, hideLabel, id }}>
      {(controlProps) => (
        <input
          {...controlProps}
          {...(rest as InputHTMLAttributes<HTMLInputElement>)}
          class={classes("input", rest.class)}
          onInput={(event) => onValue(event.currentTarget.value)}
        />
      )}
    </Field>
  );
}
