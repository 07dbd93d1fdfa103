import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { SaveUtmTemplateDocument, type UtmValuesFragment } from "../api/operations";
import { useMutation } from "../api/useMutation";
import { FormDialog } from "../kit/FormDialog";
import { TextField } from "../kit/TextField";
import { toast } from "../kit/toast";
import { useFields } from "../kit/useFields";
import { UtmFields } from "./UtmFields";
import { utmDraft, utmNames } from "./draft";

export interface Template {
  name: string;
  utm: UtmValuesFragment;
}

interface Props {
  template: Template | undefined;
  taken: string[];
  onSaved: () => void;
  onClose: () => void;
}

export function TemplateDialog({ template, taken, onSaved, onClose }: Props): JSX.Element {
  const [utm, setUtm] = useState(utmDraft(template?.utm));
  const { run, busy, problems } = useMutation(SaveUtmTemplateDocument);
  const [{ name }, bind] = useFields({ name: template?.name ?? "" }, problems);
  const replaces = !template && taken.includes(name.trim());

  async function save(): Promise<void> {
    if (!(await run({ name, utm }))) return;
    toast("Template saved");
    onSaved();
    onClose();
  }

  return (
    <FormDialog
      title={template ? `Edit ${template.name}` : "New template"}
      action={replaces ? "Replace template" : "Save template"}
      mutation={{ busy, problems }}
      shown={["name", ...utmNames.map((field) => `utm.${field}`)]}
      onSubmit={save}
      onClose={onClose}
    >
      {!template && (
        <TextField
          label="Name"
          autofocus
          autocomplete="off"
          {...bind("name")}
          hint={replaces ? "A template has this name. Saving replaces it." : undefined}
        />
      )}
      <UtmFields utm={utm} onUtm={setUtm} problems={problems} />
    </FormDialog>
  );
}
