import type { TextareaHTMLAttributes, VNode } from "preact";
import { classes } from "./classes";
import { Field, type FieldProps } from "./Field";

interface Props extends FieldProps, TextareaHTMLAttributes<HTMLTextAreaElement> {
  id?: string;
  value: string;
  onValue: (value: string) => void;
}

export function TextArea({ label, error, hint, hideLabel, id, onValue, ...rest }: Props): VNode {
  return (
    <Field {...{ label, error, hint, hideLabel, id }}>
      {(controlProps) => (
        <textarea
          rows={3}
          {...controlProps}
          {...rest}
          class={classes("input", rest.class)}
          onInput={(event) => onValue(event.currentTarget.value)}
        />
      )}
    </Field>
  );
}
