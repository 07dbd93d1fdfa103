import type { ComponentChildren, VNode } from "preact";
import { useId } from "preact/hooks";
import { classes } from "./classes";

export interface FieldProps {
  label: string;
  error?: string;
  hint?: ComponentChildren;
  hideLabel?: boolean;
}

/** What ties a control to its label, hint and error. */
interface ControlProps {
  id: string;
  "aria-invalid": true | undefined;
  "aria-describedby": string | undefined;
}

interface Props extends FieldProps {
  id?: string;
  /** Puts the control before its label, as for a checkbox. */
  inline?: boolean;
  children: (controlProps: ControlProps) => VNode;
}

export function Field({ label, error, hint, hideLabel, inline, id: given, children }: Props): VNode {
  const generated = useId();
  const id = given ?? generated;
  const control = children({
    id,
    "aria-invalid": error ? true : undefined,
    "aria-describedby": classes(error && `${id}-error`, hint && `${id}-hint`) || undefined,
  });
  return (
    <div class={classes("field", inline && "field-inline", hideLabel && "field-unlabelled")}>
      {inline && control}
      <label for={id} class={classes(hideLabel && "visually-hidden")}>
        {label}
      </label>
      {!inline && control}
      {error && (
        <p id={`${id}-error`} class="field-error" role="alert">
          {error}
        </p>
      )}
      {hint && (
        <div id={`${id}-hint`} class="field-hint">
          {hint}
        </div>
      )}
    </div>
  );
}
