import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { MoveTargetsDocument, type ListedLinkFragment } from "../api/operations";
import { noProblems } from "../api/problems";
import { useQuery } from "../api/useQuery";
import { plural } from "../kit/format";
import { FormDialog } from "../kit/FormDialog";
import { SelectField } from "../kit/SelectField";
import { TextField } from "../kit/TextField";
import { useViewer } from "../session/viewer";
import { useBulkForm } from "./useBulkForm";
import type { LinkActions } from "./useLinkActions";

const byId = "by id";

interface Props {
  links: ListedLinkFragment[];
  actions: LinkActions;
  onClose: () => void;
}

/** The other workspaces that the viewer owns, and for an admin also the newest of all. */
function useTargets(): { id: string; name: string }[] {
  const { admin, memberships, workspace } = useViewer();
  const { allWorkspaces, anonymousWorkspace } = useQuery(MoveTargetsDocument, admin ? {} : null).data ?? {};
  const own = memberships.filter(({ role }) => admin || role === "OWNER").map(({ workspace }) => workspace);
  const open = allWorkspaces?.nodes.filter(({ suspended, deletedAt }) => !suspended && !deletedAt) ?? [];
  return [...new Map([...own, ...open].map((target) => [target.id, target])).values()]
    .filter(({ id }) => id !== workspace.id && id !== anonymousWorkspace?.id)
    .sort((a, b) => a.name.localeCompare(b.name));
}

export function MoveDialog({ links, actions, onClose }: Props): JSX.Element {
  const { admin } = useViewer();
  const targets = useTargets();
  const [chosen, setChosen] = useState("");
  const [typed, setTyped] = useState("");
  const { submit, busy, error } = useBulkForm(actions, onClose);
  const id = chosen === byId ? typed.trim() : chosen;
  const name = targets.find((target) => target.id === id)?.name ?? id;

  const options = targets.map(({ id, name }) => ({
    value: id,
    label: targets.some((other) => other.name === name && other.id !== id) ? `${name} (${id})` : name,
  }));
  return (
    <FormDialog
      title={`Move ${plural(links.length, "link")}`}
      action="Move"
      mutation={{ busy, problems: noProblems }}
      onSubmit={() => submit(id ? actions.move(links, { id, name }) : "Choose a workspace.")}
      onClose={onClose}
    >
      <p>
        Each keeps its short URL, its history and its clicks, and leaves this workspace’s bundles. A link on a
        branded domain can go only to a workspace that has verified it.
      </p>
      <SelectField
        label="To workspace"
        value={chosen}
        onValue={setChosen}
        options={[
          { value: "", label: "Choose…", disabled: true },
          ...options,
          ...(admin ? [{ value: byId, label: "Another, by its id…" }] : []),
        ]}
        hint={!admin && "Links can move only to a workspace that you own."}
        error={chosen === byId ? undefined : error}
      />
      {chosen === byId && (
        <TextField label="Its id" required value={typed} onValue={setTyped} error={error} />
      )}
    </FormDialog>
  );
}
