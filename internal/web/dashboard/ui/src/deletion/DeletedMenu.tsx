import { Flame, RotateCcw } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { ConfirmPasswordDialog } from "../account/ConfirmPasswordDialog";
import { request, type Operation } from "../api/client";
import {
  EraseUserDocument,
  EraseWorkspaceDocument,
  RecoverUserDocument,
  RecoverWorkspaceDocument,
} from "../api/operations";
import { useAction } from "../api/useAction";
import { Menu } from "../kit/Menu";
import { toast } from "../kit/toast";
import { useViewer } from "../session/viewer";
import { isBeingErased } from "./DeletedBadge";

type ById = Operation<Record<string, object>, { id: string; password?: string | null }>;

const kinds: Record<"user" | "workspace", { recover: ById; erase: ById; loss: string }> = {
  user: {
    recover: RecoverUserDocument,
    erase: EraseUserDocument,
    loss: "The account goes, and their name and address are taken out of histories and audit logs. Their links stay.",
  },
  workspace: {
    recover: RecoverWorkspaceDocument,
    erase: EraseWorkspaceDocument,
    loss: "Its links, clicks, history and settings go. Its codes stay taken.",
  },
};

interface Props {
  kind: keyof typeof kinds;
  id: string;
  name: string;
  erasesAt: string;
  onChanged: () => void;
}

/** Recovers or erases a deleted user or workspace. */
export function DeletedMenu({ kind, id, name, erasesAt, onChanged }: Props): VNode | null {
  const viewer = useViewer();
  const recovery = useAction(kinds[kind].recover);
  const [erasing, setErasing] = useState(false);

  async function recover(): Promise<void> {
    if (!(await recovery.run({ id }))) return;
    toast(`Recovered ${name}`);
    onChanged();
    // The viewer may be a member of the workspace.
    viewer.reload();
  }

  function erased(): void {
    setErasing(false);
    toast(`${name} is being erased`);
    onChanged();
  }

  if (isBeingErased(erasesAt)) return null;
  return (
    <>
      <Menu
        label={`Actions for ${name}`}
        items={[
          { label: "Recover", icon: RotateCcw, onSelect: recover },
          { label: "Erase now", icon: Flame, danger: true, onSelect: () => setErasing(true) },
        ]}
      />
      {erasing && (
        <ConfirmPasswordDialog
          title={`Erase ${name} now?`}
          action="Erase"
          tone="danger"
          operation={({ password }) => request(kinds[kind].erase, { id, password })}
          onDone={erased}
          onClose={() => setErasing(false)}
        >
          {kinds[kind].loss} This cannot be undone.
        </ConfirmPasswordDialog>
      )}
    </>
  );
}
