import type { ComponentChildren, JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { EditorCreateLinkDocument, EditorOriginalDocument } from "../api/operations";
import { useQuery } from "../api/useQuery";
import { useVerifiedHosts } from "../api/useVerifiedHosts";
import { shortName } from "../kit/format";
import { Loaded } from "../kit/Loaded";
import { Notice } from "../kit/Notice";
import { type Draft, draftOf, duplicateOf } from "./draft";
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
  const [{ url = "", title = "", alias = "", domain = "", from }] = useSearch();
  const start = useMemo(() => ({ ...draftOf(), url, title, alias, domain }), [url, title, alias, domain]);
  return (
    <Page title={from ? "Duplicate a link" : "New link"} back={{ href: href("/"), label: "Links" }}>
      {from ? <Duplicate key={from} id={from} /> : <NewLinkForm start={start} />}
    </Page>
  );
}

function Duplicate({ id }: { id: string }): JSX.Element {
  const original = useQuery(EditorOriginalDocument, { id });
  const domains = useVerifiedHosts();
  return (
    <Loaded query={domains}>
      {() => (
        <Loaded query={original}>
          {({ link }) =>
            link ? (
              <NewLinkForm start={duplicateOf(link, domains.hosts)}>
                <Notice tone={link.hasPassword ? "warn" : undefined}>
                  These are the settings of {shortName(link)}, without its code and external ID.
                  {link.hasPassword &&
                    " Its password cannot be copied: give one below, or the duplicate is open to all."}
                </Notice>
              </NewLinkForm>
            ) : (
              <Notice tone="danger">
                The link to duplicate was deleted, or belongs to another workspace.
              </Notice>
            )
          }
        </Loaded>
      )}
    </Loaded>
  );
}

function NewLinkForm({ start, children }: { start: Draft; children?: ComponentChildren }): JSX.Element {
  const navigate = useNavigate();
  const create = useMutation(EditorCreateLinkDocument);
  const editor = useEditor({ start, mutation: create });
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
    <>
      {children}
      <div class="editor-layout">
        <LinkForm editor={editor} onSave={save} action="Create link" busy={busy} frozen={busy}>
          <ButtonLink href={href("/")} tone="quiet">
            Cancel
          </ButtonLink>
        </LinkForm>
      </div>
    </>
  );
}
