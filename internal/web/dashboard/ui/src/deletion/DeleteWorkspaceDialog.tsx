import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { DeleteWorkspaceDocument } from "../api/operations";
import { useMutation } from "../api/useMutation";
import { formatPeriod } from "../kit/format";
import { FormDialog } from "../kit/FormDialog";
import { TextField } from "../kit/TextField";
import { toast } from "../kit/toast";
import { useViewer } from "../session/viewer";

interface Props {
  workspace: { id: string; name: string };
  /** Where the user can undo it, such as "on your account’s page". */
  undoneAt: string;
  onDeleted?: () => void;
  onClose: () => void;
}

/** A name as it looks on the page, which is all that someone can type. */
function asSeen(name: string): string {
  return name.normalize().replace(/\s+/g, " ").trim();
}

export function DeleteWorkspaceDialog({
  workspace: { id, name },
  undoneAt,
  onDeleted,
  onClose,
}: Props): VNode {
  const { installation, reload } = useViewer();
  const deletion = useMutation(DeleteWorkspaceDocument);
  const [typed, setTyped] = useState("");
  const [mismatch, setMismatch] = useState<string>();

  async function remove(): Promise<void> {
    const same = asSeen(typed) === asSeen(name);
    setMismatch(same ? undefined : "This differs from the workspace’s name.");
    if (!same || !(await deletion.run({ id }))) return;
    toast(`Deleted ${name}`, "ok", { lasting: true });
    onClose();
    onDeleted?.();
    reload();
  }

  return (
    <FormDialog
      title={`Delete ${name}?`}
      action="Delete workspace"
      tone="danger"
      mutation={deletion}
      onSubmit={remove}
      onClose={onClose}
    >
      <p>
        All its links stop redirecting at once, and its members and API keys lose access. You can recover it{" "}
        {undoneAt} for {formatPeriod(installation.trashSeconds)}. Then it is erased, and its codes stay taken.
      </p>
      <TextField
        label="Type its name to confirm"
        autocomplete="off"
        required
        value={typed}
        onValue={setTyped}
        error={mismatch}
      />
    </FormDialog>
  );
}
