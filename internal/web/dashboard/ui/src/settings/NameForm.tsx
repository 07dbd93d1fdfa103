import type { VNode } from "preact";
import { Button } from "../kit/Button";
import { Form } from "../kit/Form";
import { TextField } from "../kit/TextField";
import { toast } from "../kit/toast";
import type { Problems } from "../api/problems";
import { useFields } from "../kit/useFields";
import { useViewer } from "../session/viewer";
import "./settings.css";

interface Props {
  label: string;
  current: string;
  required?: boolean;
  mutation: { run: (variables: { name: string }) => Promise<unknown>; busy: boolean; problems: Problems };
}

/** Renames the account or the workspace, whose names the sidebar shows too. */
export function NameForm({ label, current, required = false, mutation }: Props): VNode {
  const viewer = useViewer();
  const [{ name }, bind] = useFields({ name: current }, mutation.problems);

  async function save(): Promise<void> {
    if (!(await mutation.run({ name }))) return;
    toast("Name saved");
    viewer.reload();
  }

  return (
    <div class="narrow">
      <Form onSubmit={save} problems={mutation.problems} shown={["name"]}>
        <TextField label={label} {...bind("name")} required={required} />
        <div class="row">
          <Button type="submit" tone="primary" busy={mutation.busy}>
            Save name
          </Button>
        </div>
      </Form>
    </div>
  );
}
