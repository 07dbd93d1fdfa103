import type { JSX } from "preact";
import { request } from "../api/client";
import {
  AllUsersDocument,
  TakeOverWorkspaceDocument,
  type TakeOverWorkspaceMutation,
} from "../api/operations";
import { useMutation } from "../api/useMutation";
import { FormDialog } from "../kit/FormDialog";
import { toast } from "../kit/toast";
import { useFields } from "../kit/useFields";
import { EmailField } from "../session/CredentialFields";
import { useViewer } from "../session/viewer";

async function takeOver({ id, email }: { id: string; email: string }): Promise<TakeOverWorkspaceMutation> {
  const userId = (await request(AllUsersDocument, { email })).allUsers?.nodes[0]?.id;
  if (userId) return request(TakeOverWorkspaceDocument, { workspaceId: id, userId });
  return { takeOverWorkspace: { userErrors: [{ field: ["email"], message: "No user has that address." }] } };
}

interface Props {
  workspace: { id: string; name: string };
  onClose: () => void;
}

export function TakeOverDialog({ workspace: { id, name }, onClose }: Props): JSX.Element {
  const viewer = useViewer();
  const mutation = useMutation(takeOver);
  const [{ email }, bind] = useFields({ email: viewer.user.email }, mutation.problems);

  async function submit(): Promise<void> {
    if (!(await mutation.run({ id, email }))) return;
    toast(`${email} now owns ${name}`);
    onClose();
    viewer.reload();
  }

  return (
    <FormDialog
      title={`Take over ${name}`}
      action="Take over"
      mutation={mutation}
      shown={["email"]}
      onSubmit={submit}
      onClose={onClose}
    >
      <p>This is for a workspace whose owners are all suspended or deleted. Its audit log records it.</p>
      <EmailField label="New owner’s address" autocomplete="off" {...bind("email")} />
    </FormDialog>
  );
}
