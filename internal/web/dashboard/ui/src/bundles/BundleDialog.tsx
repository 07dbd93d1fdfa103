import type { JSX } from "preact";
import { CreateBundleDocument, UpdateBundleDocument, type BundleDetailsFragment } from "../api/operations";
import { useMutation } from "../api/useMutation";
import { FormDialog } from "../kit/FormDialog";
import { TextField } from "../kit/TextField";
import { useFields } from "../kit/useFields";

interface Props {
  /** Absent for a new bundle. */
  bundle?: BundleDetailsFragment;
  onSaved: (id: string) => void;
  onClose: () => void;
}

export function BundleDialog({ bundle, onSaved, onClose }: Props): JSX.Element {
  const create = useMutation(CreateBundleDocument);
  const update = useMutation(UpdateBundleDocument);
  const mutation = bundle ? update : create;
  const [{ name, description }, bind] = useFields(
    { name: bundle?.name ?? "", description: bundle?.description ?? "" },
    mutation.problems,
  );

  async function save(): Promise<void> {
    const input = { name, description };
    // A field that was left alone is not sent, so that someone else's change of it stays.
    const changed = {
      ...(name !== bundle?.name && { name }),
      ...(description !== (bundle?.description ?? "") && { description }),
    };
    const saved = bundle
      ? (await update.run({ id: bundle.id, input: changed })) && bundle
      : (await create.run({ input }))?.bundle;
    if (!saved) return;
    onClose();
    onSaved(saved.id);
  }

  return (
    <FormDialog
      title={bundle ? "Edit bundle" : "New bundle"}
      action={bundle ? "Save" : "Create bundle"}
      mutation={mutation}
      shown={["name", "description"]}
      onSubmit={save}
      onClose={onClose}
    >
      <TextField label="Name" {...bind("name")} />
      <TextField
        label="Description"
        {...bind("description")}
        hint="Optional. The public page shows it under the name."
      />
    </FormDialog>
  );
}
