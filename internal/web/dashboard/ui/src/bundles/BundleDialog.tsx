import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { CreateBundleDocument, UpdateBundleDocument, type BundleDetailsFragment } from "../api/operations";
import { useMutation } from "../api/useMutation";
import { FormDialog } from "../kit/FormDialog";
import { TextField } from "../kit/TextField";

interface Props {
  /** Absent for a new bundle. */
  bundle?: BundleDetailsFragment;
  onSaved: (id: string) => void;
  onClose: () => void;
}

export function BundleDialog({ bundle, onSaved, onClose }: Props): JSX.Element {
  const [name, setName] = useState(bundle?.name ?? "");
  const [description, setDescription] = useState(bundle?.description ?? "");
  const create = useMutation(CreateBundleDocument);
  const update = useMutation(UpdateBundleDocument);
  const mutation = bundle ? update : create;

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
      <TextField label="Name" value={name} onValue={setName} error={mutation.problems.at("name")} />
      <TextField
        label="Description"
        value={description}
        onValue={setDescription}
        hint="Optional. The public page shows it under the name."
        error={mutation.problems.at("description")}
      />
    </FormDialog>
  );
}
