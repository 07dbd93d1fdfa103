import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { EditorCreateLinkDocument } from "../api/operations";
import { useIdempotencyKey } from "../api/useIdempotencyKey";
import { useMutation } from "../api/useMutation";
import { ButtonLink } from "../kit/ButtonLink";
import { Page } from "../kit/Page";
import { copy } from "../kit/clipboard";
import { href, useNavigate, useSearch } from "../kit/navigation";
import { toast } from "../kit/toast";
import { LinkForm } from "./LinkForm";
import { createInput } from "./input";
import { useEditor } from "./useEditor";

export function NewLinkPage(): JSX.Element {
  const [{ url }] = useSearch();
  const navigate = useNavigate();
  const create = useMutation(EditorCreateLinkDocument);
  const editor = useEditor({ url, mutation: create });
  const attempt = useIdempotencyKey();
  const [created, setCreated] = useState(false);
  const busy = create.busy || created;

  async function save(): Promise<void> {
    const input = createInput(editor.draft);
    const result = await create.run({ input, idempotencyKey: attempt.keyFor(input) });
    if (!result?.link) return;
    setCreated(true);
    const outcome = result.reused ? "Existing link found" : "Link created";
    toast((await copy(result.link.shortUrl)) ? `${outcome} and copied` : outcome);
    navigate(`/links/${result.link.id}/edit`);
  }

  return (
    <Page title="New link" back={{ href: href("/"), label: "Links" }}>
      <div class="editor-layout">
        <LinkForm editor={editor} onSave={save} action="Create link" busy={busy} frozen={busy}>
          <ButtonLink href={href("/")} tone="quiet">
            Cancel
          </ButtonLink>
        </LinkForm>
      </div>
    </Page>
  );
}
