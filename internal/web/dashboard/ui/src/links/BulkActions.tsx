import { CalendarClock, FolderInput, Layers, Power, PowerOff, Tag, Trash2, X } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { ListedLinkFragment } from "../api/operations";
import { AddToBundleDialog } from "../bundles/AddToBundleDialog";
import { Button } from "../kit/Button";
import { Menu } from "../kit/Menu";
import { useViewer } from "../session/viewer";
import { AddTagsDialog, ExpiryDialog, RemoveTagsDialog } from "./BulkDialogs";
import { MoveDialog } from "./MoveDialog";
import type { LinkActions } from "./useLinkActions";

interface Props {
  links: ListedLinkFragment[];
  actions: LinkActions;
  busy: boolean;
  onBundled: () => void;
}

export function BulkActions({ links, actions, busy, onBundled }: Props): JSX.Element {
  const [dialog, setDialog] = useState<"tag" | "untag" | "expiry" | "bundle" | "move" | null>(null);
  const { admin, can } = useViewer();
  const move = { label: "Move to workspace…", icon: FolderInput, onSelect: () => setDialog("move") };
  const shared = { links, actions, onClose: () => setDialog(null) };
  return (
    <div class="links-bulk" role="group" aria-label="Change the selected links">
      <Button icon={Tag} disabled={busy} onClick={() => setDialog("tag")}>
        Add tags
      </Button>
      <Button icon={Trash2} busy={busy} onClick={() => actions.remove(links)}>
        Delete
      </Button>
      <Menu
        label="More"
        text="More"
        items={[
          { label: "Remove tags", icon: X, onSelect: () => setDialog("untag") },
          { label: "Add to a bundle", icon: Layers, onSelect: () => setDialog("bundle") },
          { label: "Set expiry", icon: CalendarClock, onSelect: () => setDialog("expiry") },
          { label: "Disable", icon: PowerOff, onSelect: () => actions.setDisabled(links, true) },
          { label: "Enable", icon: Power, onSelect: () => actions.setDisabled(links, false) },
          ...(admin || can("MANAGE") ? [move] : []),
        ]}
      />
      {dialog === "tag" && <AddTagsDialog {...shared} />}
      {dialog === "untag" && <RemoveTagsDialog {...shared} />}
      {dialog === "expiry" && <ExpiryDialog {...shared} />}
      {dialog === "move" && <MoveDialog {...shared} />}
      {dialog === "bundle" && (
        <AddToBundleDialog linkIds={links.map(({ id }) => id)} onAdded={onBundled} onClose={shared.onClose} />
      )}
    </div>
  );
}
