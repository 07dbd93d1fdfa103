import type { VNode } from "preact";
import { TextField } from "../kit/TextField";
import type { Binding } from "../kit/useFields";

export function EmailField(props: Binding<string>): VNode {
  return (
    <TextField
      label="E-mail address"
      // A browser's own check of type="email" refuses addresses outside ASCII.
      inputMode="email"
      name="email"
      autocomplete="username"
      autocapitalize="off"
      spellcheck={false}
      autofocus
      required
      {...props}
    />
  );
}

export function NewPasswordField(props: Binding<string> & { label: string }): VNode {
  return (
    <TextField
      type="password"
      name="password"
      autocomplete="new-password"
      hint={props.error ? undefined : "At least 10 characters."}
      required
      {...props}
    />
  );
}
