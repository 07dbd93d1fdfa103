import type { ComponentChildren, VNode } from "preact";
import { useMutation, type Call, type Payload } from "../api/useMutation";
import { FormDialog } from "../kit/FormDialog";
import { useFields } from "../kit/useFields";
import { OwnPasswordField } from "./OwnPasswordField";

interface Props<Result> {
  title: string;
  action: string;
  tone?: "danger";
  operation: Call<Result, { password?: string | null }>;
  onDone: (payload: Payload<Result>) => void;
  onClose: () => void;
  children: ComponentChildren;
}

/** Runs a mutation that needs the user's password and no other input. */
export function ConfirmPasswordDialog<Result>({
  operation,
  onDone,
  children,
  ...dialog
}: Props<Result>): VNode {
  const mutation = useMutation(operation);
  const [values, bind] = useFields({ password: "" }, mutation.problems);

  async function submit(): Promise<void> {
    const payload = await mutation.run(values);
    if (payload) onDone(payload);
  }

  return (
    <FormDialog {...dialog} mutation={mutation} shown={["password"]} onSubmit={submit}>
      <p>{children}</p>
      <OwnPasswordField {...bind("password")} />
    </FormDialog>
  );
}
