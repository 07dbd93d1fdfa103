import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { TagNamesDocument, type ListedLinkFragment } from "../api/operations";
import { noProblems } from "../api/problems";
import { useQuery } from "../api/useQuery";
import { Checkbox } from "../kit/Checkbox";
import { ChipsField } from "../kit/ChipsField";
import { plural } from "../kit/format";
import { FormDialog } from "../kit/FormDialog";
import { TextField } from "../kit/TextField";
import type { Edit } from "./bulk";
import { useBulkForm } from "./useBulkForm";
import type { LinkActions } from "./useLinkActions";

interface Props {
  links: ListedLinkFragment[];
  actions: LinkActions;
  onClose: () => void;
}

interface EditProps extends Props {
  title: string;
  action: string;
  verb: string;
  /** The change, or what the form still lacks. */
  edit: Edit | string;
  children: (error: string | undefined) => ComponentChildren;
}

function EditDialog({
  links,
  actions,
  onClose,
  title,
  action,
  verb,
  edit,
  children,
}: EditProps): JSX.Element {
  const { submit, busy, error } = useBulkForm(actions, onClose);
  return (
    <FormDialog
      title={`${title} ${plural(links.length, "link")}`}
      action={action}
      mutation={{ busy, problems: noProblems }}
      onSubmit={() => submit(typeof edit === "string" ? edit : actions.edit(links, edit, verb))}
      onClose={onClose}
    >
      {children(error)}
    </FormDialog>
  );
}

export function AddTagsDialog(props: Props): JSX.Element {
  const [addTags, setTags] = useState<string[]>([]);
  const known = useQuery(TagNamesDocument, { first: 20 }).data?.tags?.nodes ?? [];
  const edit = addTags.length > 0 ? { addTags } : "Enter a tag.";
  return (
    <EditDialog {...props} title="Add tags to" action="Add tags" verb="Tagged" edit={edit}>
      {(error) => (
        <ChipsField
          label="Tags"
          value={addTags}
          onValue={setTags}
          suggestions={known.map(({ name }) => name)}
          hint="Each link keeps the tags that it has."
          error={error}
        />
      )}
    </EditDialog>
  );
}

export function RemoveTagsDialog(props: Props): JSX.Element {
  const [removeTags, setTags] = useState<string[]>([]);
  const [carried] = useState(() => [...new Set(props.links.flatMap(({ tags }) => tags))].sort());
  const edit = removeTags.length > 0 ? { removeTags } : "Choose a tag.";
  return (
    <EditDialog {...props} title="Remove tags from" action="Remove tags" verb="Removed tags from" edit={edit}>
      {(error) =>
        carried.length === 0 ? (
          <p class="muted">The selected links have no tags.</p>
        ) : (
          carried.map((tag, index) => (
            <Checkbox
              key={tag}
              label={tag}
              checked={removeTags.includes(tag)}
              onValue={(chosen) =>
                setTags(chosen ? [...removeTags, tag] : removeTags.filter((other) => other !== tag))
              }
              error={index === carried.length - 1 ? error : undefined}
            />
          ))
        )
      }
    </EditDialog>
  );
}

export function ExpiryDialog(props: Props): JSX.Element {
  const [time, setTime] = useState("");
  const [never, setNever] = useState(false);
  const expiresAt = never ? null : (new Date(time).toJSON() as string | null);
  const edit = never || expiresAt ? { input: { expiresAt } } : "Enter a date and a time.";
  return (
    <EditDialog {...props} title="Set the expiry of" action="Set expiry" verb="Set the expiry of" edit={edit}>
      {(error) => (
        <>
          <TextField
            label="Expires at"
            type="datetime-local"
            value={time}
            onValue={setTime}
            disabled={never}
            hint="In your time zone."
            error={error}
          />
          <Checkbox label="Never expire" checked={never} onValue={setNever} />
        </>
      )}
    </EditDialog>
  );
}
