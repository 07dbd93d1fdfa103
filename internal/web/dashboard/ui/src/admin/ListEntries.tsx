import type { JSX } from "preact";
import { ListX, Trash2 } from "lucide-preact";
import {
  AddListEntryDocument,
  ListEntriesDocument,
  RemoveListEntryDocument,
  type ListKind,
} from "../api/operations";
import { useAction } from "../api/useAction";
import { useMutation } from "../api/useMutation";
import { usePages } from "../api/usePages";
import { Button } from "../kit/Button";
import { Card } from "../kit/Card";
import { confirm } from "../kit/confirm";
import { Empty } from "../kit/Empty";
import { Form } from "../kit/Form";
import { IconButton } from "../kit/IconButton";
import { PagedTable } from "../kit/PagedTable";
import { TextField } from "../kit/TextField";
import { Time } from "../kit/Time";
import { toast } from "../kit/toast";
import { useFields } from "../kit/useFields";

const wording = {
  BLOCK: {
    name: "block list",
    effect: "New links to it are refused, and existing ones are blocked within seconds.",
    removal: "Its links work again, unless something else blocks them.",
  },
  ALLOW: {
    name: "allow list",
    effect: "No file, feed or provider can block it, and it is not scored for spam.",
    removal: "Files, feeds and providers can block it again.",
  },
};

export function ListEntries({ list }: { list: ListKind }): JSX.Element {
  const entries = usePages(ListEntriesDocument, { list }, (result) => result.listEntries);
  const remove = useAction(RemoveListEntryDocument);
  const { name, removal } = wording[list];

  async function askToRemove(entry: string): Promise<void> {
    if (!(await confirm({ title: `Remove ${entry}?`, body: removal, action: "Remove", danger: true })))
      return;
    if (!(await remove.run({ list, entry }))) return;
    toast(`Removed from the ${name}`);
    entries.change((nodes) => nodes.filter(({ value }) => value !== entry));
  }

  return (
    <div class="stack">
      <EntryForm list={list} onAdded={entries.reload} />
      <Card flush>
        <PagedTable
          label={`Entries of the ${name}`}
          pages={entries}
          empty={
            <Empty icon={ListX} title={`The ${name} is empty`}>
              Add a host or a URL above.
            </Empty>
          }
          rowKey={(entry) => entry.value}
          columns={[
            {
              header: "Entry",
              cell: (entry) => (
                <div class="wrap-anywhere">
                  <div class="mono">{entry.value}</div>
                  <div class="muted small">{entry.note}</div>
                </div>
              ),
            },
            { header: "Added", wide: true, cell: (entry) => <Time at={entry.createdAt} ago /> },
          ]}
          actions={({ value }) => (
            <IconButton icon={Trash2} label={`Remove ${value}`} onClick={() => void askToRemove(value)} />
          )}
        />
      </Card>
    </div>
  );
}

function EntryForm({ list, onAdded }: { list: ListKind; onAdded: () => void }): JSX.Element {
  const { run, busy, problems } = useMutation(AddListEntryDocument);
  const [{ entry, note }, bind, reset] = useFields({ entry: "", note: "" }, problems);
  const { name, effect } = wording[list];

  async function submit(): Promise<void> {
    if (!(await run({ list, entry: entry.trim(), note: note.trim() || null }))) return;
    toast(`Added to the ${name}`);
    reset();
    onAdded();
  }

  return (
    <Card title="New entry" description={effect}>
      <Form onSubmit={submit} problems={problems} shown={["entry", "note"]}>
        <div class="fields">
          <TextField
            label="Host or URL"
            {...bind("entry")}
            hint="A host covers its subdomains. A URL covers only itself."
            autocapitalize="off"
            spellcheck={false}
          />
          <TextField label="Note" {...bind("note")} hint="Optional, for other admins." />
        </div>
        <div class="actions">
          <Button type="submit" tone="primary" busy={busy}>
            Add to {name}
          </Button>
        </div>
      </Form>
    </Card>
  );
}
