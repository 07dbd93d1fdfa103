import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { SetUserPlanDocument, type AdminUserFragment } from "../api/operations";
import { useMutation } from "../api/useMutation";
import { FormDialog } from "../kit/FormDialog";
import { SelectField } from "../kit/SelectField";
import { toast } from "../kit/toast";
import { planOptions } from "./plans";

interface Props {
  user: AdminUserFragment;
  onSaved: (user: AdminUserFragment) => void;
  onClose: () => void;
}

export function UserPlanDialog({ user, onSaved, onClose }: Props): JSX.Element {
  const [plan, setPlan] = useState(user.plan);
  const mutation = useMutation(SetUserPlanDocument);

  async function submit(): Promise<void> {
    const outcome = await mutation.run({ userId: user.id, plan });
    if (!outcome?.user) return;
    toast("Plan changed");
    onSaved(outcome.user);
    onClose();
  }

  return (
    <FormDialog
      title={`Plan of ${user.email}`}
      action="Save"
      mutation={mutation}
      onSubmit={submit}
      onClose={onClose}
    >
      <SelectField
        label="Plan"
        value={plan}
        onValue={setPlan}
        options={planOptions}
        hint="Sets their links an hour, except in a workspace with a quota of its own."
      />
    </FormDialog>
  );
}
