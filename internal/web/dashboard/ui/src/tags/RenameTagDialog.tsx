import type { JSX } from "preact";
import { RenameTagDocument, type TagChangeStateFragment } from "../api/operations";
import { useMutation } from "../api/useMutation";
import { FormDialog } from "../kit/FormDialog";
import { TextField } from "../kit/TextField";
import { useFields } from "../kit/useFields";

interface Props {
  tag: string;
  onChange: (change: TagChangeStateFragment) => void;
  onClose: () => void;
}

export function RenameTagDialog({ tag, onChange, onClose }: Props): JSX.Element {
  const mutation = useMutation(RenameTagDocument);
  const [{ to }, bind] = useFields({ to: tag }, mutation.problems);

  async function rename(): Promise<void> {
    if (to.trim() === tag) return onClose();
    const change = (await mutation.run({ tag, to }))?.change;
    if (!change) return;
    onChange(change);
    onClose();
  }

  return (
    <FormDialog
      title={`Rename “${tag}”`}
      action="Rename"
      mutation={mutation}
      shown={["to"]}
      onSubmit={rename}
      onClose={onClose}
    >
      <TextField
        label="New name"
        {...bind("to")}
        hint="If a tag has this name already, the two become one."
      />
    </FormDialog>
  );
}
