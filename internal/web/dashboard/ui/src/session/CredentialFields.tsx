import type { VNode } from "preact";
import { TextField } from "../kit/TextField";

interface Props {
  value: string;
  onValue: (value: string) => void;
  error: string | undefined;
}

export function EmailField(props: Props): VNode {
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

export function NewPasswordField(props: Props & { label: string }): VNode {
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
