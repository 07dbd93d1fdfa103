import type { ComponentProps, JSX } from "preact";
import { TextField } from "./TextField";

/** Not type="url", which would refuse the bare host that the server accepts. */
export function AddressField(props: ComponentProps<typeof TextField>): JSX.Element {
  return (
    <TextField
      inputMode="url"
      autocomplete="off"
      autocapitalize="off"
      spellcheck={false}
      placeholder="https://"
      {...props}
    />
  );
}
