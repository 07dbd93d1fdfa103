import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import {
  EditorLinkDocument,
  EditorPromoteVariantDocument,
  type LinkSettingsFragment,
} from "../api/operations";
import { useAction } from "../api/useAction";
import { useMutation } from "../api/useMutation";
import { useQuery } from "../api/useQuery";
import { Button } from "../kit/Button";
import { Loaded } from "../kit/Loaded";
import { Notice } from "../kit/Notice";
import { confirm } from "../kit/confirm";
import { toast } from "../kit/toast";
import { useViewer } from "../session/viewer";
import { ConflictNotice } from "./ConflictNotice";
import { DeleteCard } from "./DeleteCard";
import { LinkForm } from "./LinkForm";
import { LinkFrame } from "./LinkFrame";
import { VisitorPanel } from "./VisitorPanel";
import { isConflict, saveEdit } from "./conflict";
import type { VariantDraft } from "./draft";
import { updateInput } from "./input";
import { useEditor } from "./useEditor";

const titlePollMs = 2000;

export function EditLinkPage({ id }: { id: string }): JSX.Element {
  return <LinkLoader key={id} id={id} />;
}

function LinkLoader({ id }: { id: string }): JSX.Element {
  const [written, setWritten] = useState<LinkSettingsFragment>();
  const [awaitsTitle, setAwaitsTitle] = useState(false);
  const query = useQuery(EditorLinkDocument, { id }, { pollMs: awaitsTitle ? titlePollMs : undefined });
  const read = query.data?.link;
  const link = written && read && written.revision > read.revision ? written : read;
  useEffect(() => setAwaitsTitle(link?.fetchingTitle ?? false), [link]);

  return (
    <LinkFrame id={id} tab="edit" revision={link?.revision}>
      {link ? (
        <LinkEditor link={link} onWritten={setWritten} onConflict={query.reload} />
      ) : (
        <Loaded query={query}>{() => null}</Loaded>
      )}
    </LinkFrame>
  );
}

interface Props {
  link: LinkSettingsFragment;
  onWritten: (link: LinkSettingsFragment) => void;
  onConflict: () => void;
}

function LinkEditor({ link, onWritten, onConflict }: Props): JSX.Element {
  const readOnly = !useViewer().can("CHANGE_LINKS");
  const update = useMutation(saveEdit, (errors) => {
    if (isConflict(errors)) onConflict();
  });
  const promotion = useAction(EditorPromoteVariantDocument);
  const editor = useEditor({ link, readOnly, mutation: update });

  async function save(): Promise<void> {
    const input = updateInput(editor.saved, editor.draft);
    if (Object.keys(input).length === 0) {
      toast("There is nothing to save");
      return;
    }
    const result = await update.run({ link, input });
    if (!result?.link) return;
    onWritten(result.link);
    editor.markSaved(result.link);
    toast("Changes saved");
  }

  async function promote(variant: VariantDraft): Promise<void> {
    const agreed = await confirm({
      title: `Promote variant ${variant.id}?`,
      body: `The test ends, and ${variant.url} becomes the link's destination. The variants' statistics are kept.`,
      action: "Promote",
    });
    const result = agreed ? await promotion.run({ id: link.id, variantId: variant.id }) : null;
    if (!result?.link) return;
    onWritten(result.link);
    editor.markSaved(result.link);
    toast("Variant promoted");
  }

  return (
    <>
      {readOnly && <Notice>Your role lets you see this link's settings, but not change them.</Notice>}
      {editor.outdated && <ConflictNotice before={editor.outdated} link={link} draft={editor.draft} />}
      <div class="editor-layout">
        <LinkForm
          editor={editor}
          onSave={save}
          onPromote={(variant) => void promote(variant)}
          action="Save changes"
          busy={update.busy}
        >
          {editor.dirty && (
            <Button tone="quiet" onClick={editor.discard}>
              Discard
            </Button>
          )}
          <span class="muted small" role="status">
            {editor.dirty && "Unsaved changes"}
          </span>
        </LinkForm>
        <div class="stack">
          <VisitorPanel link={link} unsaved={editor.dirty} />
          {!readOnly && <DeleteCard link={link} />}
        </div>
      </div>
    </>
  );
}
