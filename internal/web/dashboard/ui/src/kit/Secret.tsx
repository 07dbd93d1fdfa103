import type { VNode } from "preact";
import { CopyButton } from "./CopyButton";
import { Field } from "./Field";

/** A value to copy, which by default the server gives only once. It is in a read-only input, whose label is `label`. */
export function Secret({
  label,
  value,
  hint = "Copy it now. It will not be shown again.",
}: {
  label: string;
  value: string;
  hint?: string;
}): VNode {
  return (
    <Field label={label} hint={hint}>
      {(controlProps) => (
        <div class="secret">
          <input
            {...controlProps}
            class="input mono"
            readOnly
            value={value}
            onFocus={(event) => event.currentTarget.select()}
          />
          <CopyButton text={value} />
        </div>
      )}
    </Field>
  );
}
