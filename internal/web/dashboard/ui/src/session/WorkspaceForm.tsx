import type { VNode } from "preact";
import { SessionCreateWorkspaceDocument } from "../api/operations";
import { useMutation } from "../api/useMutation";
import { Button } from "../kit/Button";
import { Form } from "../kit/Form";
import { useNavigate } from "../kit/navigation";
import { TextField } from "../kit/TextField";
import { useFields } from "../kit/useFields";
import "./session.css";

export function WorkspaceForm(): VNode {
  const { run, busy, problems } = useMutation(SessionCreateWorkspaceDocument);
  const [{ name }, bind] = useFields({ name: "" }, problems);
  const navigate = useNavigate();

  async function create(): Promise<void> {
    const payload = await run({ name });
    if (payload?.workspace) navigate("/", { workspace: payload.workspace.id });
  }

  return (
    <Form onSubmit={create} problems={problems} shown={["name"]}>
      <TextField
        label="Workspace name"
        hint="A workspace has its own links, members and API keys."
        required
        {...bind("name")}
      />
      <Button class="session-submit" type="submit" tone="primary" busy={busy}>
        Create workspace
      </Button>
    </Form>
  );
}
