import { Plus } from "lucide-preact";
import type { VNode } from "preact";
import { mayLeave } from "../editor/useLeaveGuard";
import { Menu } from "../kit/Menu";
import { useViewer } from "../session/viewer";

interface Props {
  onEnter: (workspaceId: string) => Promise<void>;
  onNew: () => void;
}

export function WorkspaceMenu({ onEnter, onNew }: Props): VNode {
  const { workspace: current, memberships } = useViewer();
  const choices = memberships
    .map(({ workspace: { id, name } }) => ({
      label: name,
      checked: id === current.id,
      onSelect: async () => id !== current.id && (await mayLeave()) && onEnter(id),
    }))
    .sort((a, b) => a.label.localeCompare(b.label));
  return (
    <Menu
      label={`Workspace: ${current.name}`}
      text={<span class="truncate">{current.name}</span>}
      items={[
        ...choices,
        {
          label: "New workspace",
          icon: Plus,
          divided: true,
          onSelect: async () => (await mayLeave()) && onNew(),
        },
      ]}
    />
  );
}
