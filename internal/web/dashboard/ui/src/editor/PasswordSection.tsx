import { Lock } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Checkbox } from "../kit/Checkbox";
import { TextField } from "../kit/TextField";
import { Section } from "./Section";
import type { Editor } from "./useEditor";

export function PasswordSection({ editor }: { editor: Editor }): JSX.Element {
  const { link, draft } = editor;
  const [visible, setVisible] = useState(false);
  const had = link?.hasPassword ?? false;
  const summary = draft.removePassword
    ? "Will be removed"
    : draft.password
      ? had
        ? "Will be replaced"
        : "Will be required"
      : had && "Required";

  return (
    <Section editor={editor} icon={Lock} title="Password" fields={["password"]} summary={[summary]}>
      <p class="muted small">
        {had
          ? "Visitors must give a password. It cannot be read back, only replaced or removed."
          : "With a password, visitors must give it before they see the destination."}
      </p>
      {!editor.readOnly && !draft.removePassword && (
        <TextField
          label={had ? "New password" : "Link password"}
          {...editor.text("password")}
          type={visible ? "text" : "password"}
          autocomplete="new-password"
          hint={had ? "Leave it empty to keep the current one." : undefined}
        />
      )}
      {draft.password && !draft.removePassword && (
        <Checkbox label="Show it" checked={visible} onValue={setVisible} />
      )}
      {!editor.readOnly && had && <Checkbox label="Remove the password" {...editor.flag("removePassword")} />}
    </Section>
  );
}
