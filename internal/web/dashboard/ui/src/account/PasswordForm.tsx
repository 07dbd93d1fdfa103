import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { ChangeAccountPasswordDocument } from "../api/operations";
import { useMutation } from "../api/useMutation";
import { Button } from "../kit/Button";
import { Form } from "../kit/Form";
import { TextField } from "../kit/TextField";
import { toast } from "../kit/toast";
import { useFields } from "../kit/useFields";

export function PasswordForm({ email, onChanged }: { email: string; onChanged: () => void }): VNode {
  const [mismatch, setMismatch] = useState<string>();
  const change = useMutation(ChangeAccountPasswordDocument);
  const [{ currentPassword, newPassword, repeated }, bind, reset] = useFields(
    { currentPassword: "", newPassword: "", repeated: "" },
    change.problems,
  );

  async function save(): Promise<void> {
    const same = repeated === newPassword;
    setMismatch(same ? undefined : "This differs from the new password.");
    if (!same || !(await change.run({ currentPassword, newPassword }))) return;
    reset();
    toast("Password changed");
    onChanged();
  }

  return (
    <div class="narrow">
      <Form onSubmit={save} problems={change.problems} shown={["currentPassword", "newPassword"]}>
        {/* Tells a password manager which entry to update. */}
        <input type="email" autocomplete="username" value={email} readOnly hidden />
        <TextField
          label="Current password"
          type="password"
          autocomplete="current-password"
          required
          {...bind("currentPassword")}
        />
        <TextField
          label="New password"
          type="password"
          autocomplete="new-password"
          required
          hint="At least 10 characters."
          {...bind("newPassword")}
        />
        <TextField
          label="Repeat the new password"
          type="password"
          autocomplete="new-password"
          required
          {...bind("repeated")}
          error={mismatch}
        />
        <div class="row">
          <Button type="submit" tone="primary" busy={change.busy}>
            Change password
          </Button>
        </div>
      </Form>
    </div>
  );
}
