import type { VNode } from "preact";
import { ChangeAccountEmailDocument } from "../api/operations";
import { useMutation } from "../api/useMutation";
import { FormDialog } from "../kit/FormDialog";
import { toast } from "../kit/toast";
import { useFields } from "../kit/useFields";
import { EmailField } from "../session/CredentialFields";
import { useViewer } from "../session/viewer";
import { OwnPasswordField } from "./OwnPasswordField";

export function EmailDialog({
  onMailed,
  onClose,
}: {
  onMailed: (to: string) => void;
  onClose: () => void;
}): VNode {
  const { installation, reload } = useViewer();
  const change = useMutation(ChangeAccountEmailDocument);
  const [values, bind] = useFields({ email: "", password: "" }, change.problems);

  async function save(): Promise<void> {
    const payload = await change.run(values);
    if (!payload) return;
    onClose();
    if (payload.mailed) return onMailed(values.email);
    toast("Address changed");
    reload();
  }

  return (
    <FormDialog
      title="Change your e-mail address"
      action={installation.sendsMail ? "Send a confirmation link" : "Change address"}
      mutation={change}
      shown={["email", "password"]}
      onSubmit={save}
      onClose={onClose}
    >
      <EmailField label="New address" autocomplete="email" {...bind("email")} />
      <OwnPasswordField {...bind("password")} />
    </FormDialog>
  );
}
