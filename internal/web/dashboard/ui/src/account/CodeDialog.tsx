import type { ComponentChildren, VNode } from "preact";
import type { Operation } from "../api/client";
import { useMutation, type Payload } from "../api/useMutation";
import { FormDialog } from "../kit/FormDialog";
import { useFields } from "../kit/useFields";
import { CodeField } from "../session/CredentialFields";

interface Props<Result> {
  title: string;
  action: string;
  tone?: "danger";
  hint?: string;
  operation: Operation<Result, { code: string }>;
  onDone: (payload: Payload<Result>) => void;
  onClose: () => void;
  children: ComponentChildren;
}

/** Runs a mutation that takes only a code of the second factor. */
export function CodeDialog<Result>({ operation, hint, onDone, children, ...dialog }: Props<Result>): VNode {
  const mutation = useMutation(operation);
  const [values, bind] = useFields({ code: "" }, mutation.problems);

  async function submit(): Promise<void> {
    const payload = await mutation.run(values);
    if (payload) onDone(payload);
  }

  return (
    <FormDialog {...dialog} mutation={mutation} shown={["code"]} onSubmit={submit}>
      {children}
      <CodeField hint={hint} {...bind("code")} />
    </FormDialog>
  );
}
