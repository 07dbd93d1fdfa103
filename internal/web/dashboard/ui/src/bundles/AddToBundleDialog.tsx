import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { AddBundleLinksDocument, CreateBundleDocument, ListBundleChoicesDocument } from "../api/operations";
import { useMutation } from "../api/useMutation";
import { usePages } from "../api/usePages";
import { Button } from "../kit/Button";
import { plural } from "../kit/format";
import { FormDialog } from "../kit/FormDialog";
import { Loaded } from "../kit/Loaded";
import { SelectField } from "../kit/SelectField";
import { TextField } from "../kit/TextField";
import { toast } from "../kit/toast";

export function AddToBundleDialog({
  linkIds,
  onAdded,
  onClose,
}: {
  linkIds: string[];
  onAdded: () => void;
  onClose: () => void;
}): JSX.Element {
  const bundles = usePages(ListBundleChoicesDocument, {}, (result) => result.bundles);
  const [chosen, setChosen] = useState<string>();
  const [name, setName] = useState("");
  const add = useMutation(AddBundleLinksDocument);
  const create = useMutation(CreateBundleDocument);
  const bundle = bundles.data?.find(({ id }) => chosen === undefined || id === chosen);
  const mutation = bundle ? add : create;
  const count = plural(linkIds.length, "link");

  async function save(): Promise<void> {
    if (!bundles.data) return;
    if (!(await (bundle ? add.run({ id: bundle.id, linkIds }) : create.run({ input: { name, linkIds } }))))
      return;
    toast(`Added ${count} to “${bundle?.name ?? name.trim()}”`, "ok");
    onAdded();
    onClose();
  }

  return (
    <FormDialog
      title={`Add ${count} to a bundle`}
      action="Add"
      mutation={mutation}
      shown={["name"]}
      onSubmit={save}
      onClose={onClose}
    >
      <Loaded query={bundles}>
        {(known) => (
          <>
            <SelectField
              label="Bundle"
              value={bundle?.id ?? ""}
              onValue={setChosen}
              options={[
                ...known.map((each) => ({ value: each.id, label: each.name })),
                { value: "", label: "A new bundle" },
              ]}
            />
            {bundles.hasMore && (
              <Button small onClick={() => bundles.more()}>
                List older bundles too
              </Button>
            )}
            {!bundle && (
              <TextField label="Name" value={name} onValue={setName} error={mutation.problems.at("name")} />
            )}
          </>
        )}
      </Loaded>
    </FormDialog>
  );
}
