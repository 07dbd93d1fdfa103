import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { SetWorkspacePlanDocument, type AdminWorkspaceFragment, type Plan } from "../api/operations";
import { useMutation } from "../api/useMutation";
import { FormDialog } from "../kit/FormDialog";
import { SelectField } from "../kit/SelectField";
import { TextField } from "../kit/TextField";
import { toast } from "../kit/toast";
import { planOptions } from "./plans";

interface Props {
  workspace: AdminWorkspaceFragment;
  onSaved: (workspace: AdminWorkspaceFragment) => void;
  onClose: () => void;
}

export function WorkspacePlanDialog({ workspace, onSaved, onClose }: Props): JSX.Element {
  const [plan, setPlan] = useState<Plan | "">(workspace.plan ?? "");
  const [override, setOverride] = useState(workspace.linksPerHour?.toString() ?? "");
  const [unreadable, setUnreadable] = useState(false);
  const mutation = useMutation(SetWorkspacePlanDocument);

  async function submit(): Promise<void> {
    const digits = override.trim();
    const readable = /^\d{0,9}$/.test(digits);
    setUnreadable(!readable);
    if (!readable) return;
    const outcome = await mutation.run({
      workspaceId: workspace.id,
      plan: plan || null,
      linksPerHour: digits ? Number(digits) : null,
    });
    if (!outcome?.workspace) return;
    toast("Quota changed");
    onSaved(outcome.workspace);
    onClose();
  }

  return (
    <FormDialog
      title={`Quota of ${workspace.name}`}
      action="Save"
      mutation={mutation}
      onSubmit={submit}
      onClose={onClose}
      shown={["linksPerHour"]}
    >
      <SelectField<Plan | "">
        label="Plan"
        value={plan}
        onValue={setPlan}
        options={[{ value: "", label: "Each member’s own" }, ...planOptions]}
      />
      <TextField
        label="Links an hour"
        inputMode="numeric"
        value={override}
        onValue={setOverride}
        error={
          unreadable ? "Write a whole number of at most 9 digits." : mutation.problems.at("linksPerHour")
        }
        hint="Overrides any plan. Leave it empty to let the plan decide."
      />
    </FormDialog>
  );
}
