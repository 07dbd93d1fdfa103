import type { VNode } from "preact";
import { useEffect, useId } from "preact/hooks";
import { TextField } from "../kit/TextField";
import type { Binding } from "../kit/useFields";

type EmailProps = Binding<string> & {
  label?: string;
  hint?: string;
  autocomplete?: string;
  required?: boolean;
};

export function EmailField(props: EmailProps): VNode {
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

/** Takes the focus when it appears, since it is the one thing left to fill in. */
export function CodeField({
  hint = "From your authenticator app, or a recovery code.",
  ...binding
}: Binding<string> & { hint?: string }): VNode {
  const id = useId();
  useEffect(() => document.getElementById(id)?.focus(), [id]);
  return (
    <TextField
      id={id}
      label="Code"
      name="code"
      autocomplete="one-time-code"
      autocapitalize="off"
      spellcheck={false}
      hint={hint}
      required
      {...binding}
    />
  );
}
