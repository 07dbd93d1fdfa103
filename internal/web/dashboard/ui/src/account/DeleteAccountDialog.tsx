import type { VNode } from "preact";
import { DeleteUserDocument } from "../api/operations";
import { signOut } from "../api/tokens";
import { useMutation } from "../api/useMutation";
import { Checkbox } from "../kit/Checkbox";
import { formatPeriod } from "../kit/format";
import { FormDialog } from "../kit/FormDialog";
import { useNavigate } from "../kit/navigation";
import { toast } from "../kit/toast";
import { useFields } from "../kit/useFields";
import { useViewer } from "../session/viewer";
import { OwnPasswordField } from "./OwnPasswordField";

export function DeleteAccountDialog({ onClose }: { onClose: () => void }): VNode {
  const { user, installation } = useViewer();
  const navigate = useNavigate();
  const deletion = useMutation(DeleteUserDocument);
  const [values, bind] = useFields({ eraseNow: false, password: "" }, deletion.problems);

  async function remove(): Promise<void> {
    if (!(await deletion.run({ id: user.id, ...values }))) return;
    // The server has ended the session, so this only drops its cookie and tells the other tabs.
    await signOut().catch(() => undefined);
    navigate("/sign-in", {}, { replace: true });
    toast(values.eraseNow ? "Your account is being erased" : "Your account is deleted");
  }

  return (
    <FormDialog
      title="Delete your account?"
      action={values.eraseNow ? "Delete and erase" : "Delete account"}
      tone="danger"
      mutation={deletion}
      shown={["password"]}
      onSubmit={remove}
      onClose={onClose}
    >
      <p>
        You are signed out everywhere, and your API keys stop. An admin can recover the account for{" "}
        {formatPeriod(installation.trashSeconds)}. Then your name and address are erased.
      </p>
      <Checkbox
        label="Erase it now"
        hint="This cannot be undone."
        checked={values.eraseNow}
        onValue={bind("eraseNow").onValue}
      />
      {values.eraseNow && <OwnPasswordField {...bind("password")} />}
    </FormDialog>
  );
}
