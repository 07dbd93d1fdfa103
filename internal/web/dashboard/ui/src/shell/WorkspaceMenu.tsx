import { Plus } from "lucide-preact";
import type { VNode } from "preact";
import { mayLeave } from "../editor/useLeaveGuard";
import { Menu } from "../kit/Menu";
import { useNavigate } from "../kit/navigation";
import { useViewer } from "../session/viewer";

export function WorkspaceMenu({ onNew }: { onNew: () => void }): VNode | null {
  const navigate = useNavigate();
  const { workspace: current, memberships, canCreateWorkspace } = useViewer();
  const choices = memberships
    .map(({ workspace: { id, name } }) => ({
      label: name,
      checked: id === current.id,
      onSelect: async () => id !== current.id && (await mayLeave()) && navigate("/", { workspace: id }),
    }))
    .sort((a, b) => a.label.localeCompare(b.label));
  const create = {
    label: "New workspace",
    icon: Plus,
    divided: choices.length > 0,
    onSelect: async () => (await mayLeave()) && onNew(),
  };
  const items = canCreateWorkspace ? [...choices, create] : choices;
  if (items.length === 0) return null;
  return (
    <Menu
      label={`Workspace: ${current.name}`}
      text={<span class="truncate">{current.name}</span>}
      items={items}
    />
  );
}
