import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { AddBundleLinksDocument, ListLinksDocument, type ListedLinkFragment } from "../api/operations";
import { useMutation } from "../api/useMutation";
import { usePages } from "../api/usePages";
import { Checkbox } from "../kit/Checkbox";
import { bareUrl, plural, shortName } from "../kit/format";
import { FormDialog } from "../kit/FormDialog";
import { Paged } from "../kit/Paged";
import { TextField } from "../kit/TextField";
import { useDebounced } from "../kit/useDebounced";

interface Props {
  id: string;
  members: ListedLinkFragment[];
  onAdded: () => void;
  onClose: () => void;
}

export function LinkPicker({ id, members, onAdded, onClose }: Props): JSX.Element {
  const [text, setText] = useState("");
  const search = useDebounced(text.trim(), 200) || undefined;
  const pages = usePages(
    ListLinksDocument,
    { filter: { search }, orderBy: "NEWEST" },
    (result) => result.links,
  );
  const [linkIds, setLinkIds] = useState<string[]>([]);
  const mutation = useMutation(AddBundleLinksDocument);
  const present = new Set(members.map((link) => link.id));

  async function add(): Promise<void> {
    if (linkIds.length === 0 || !(await mutation.run({ id, linkIds }))) return;
    onAdded();
    onClose();
  }

  return (
    <FormDialog
      title="Add links"
      action={`Add ${plural(linkIds.length, "link")}`}
      mutation={mutation}
      onSubmit={add}
      onClose={onClose}
    >
      <TextField label="Search links" type="search" value={text} onValue={setText} />
      <div class="bundles-picker stack">
        <Paged
          pages={pages}
          empty={<p class="muted">{search ? "No links match." : "This workspace has no links yet."}</p>}
        >
          {(links) =>
            links.map((link) => (
              <Checkbox
                key={link.id}
                label={shortName(link)}
                hint={present.has(link.id) ? "Already in the bundle" : (link.title ?? bareUrl(link.url))}
                disabled={present.has(link.id)}
                checked={present.has(link.id) || linkIds.includes(link.id)}
                onValue={(chosen) =>
                  setLinkIds(chosen ? [...linkIds, link.id] : linkIds.filter((each) => each !== link.id))
                }
              />
            ))
          }
        </Paged>
      </div>
    </FormDialog>
  );
}
