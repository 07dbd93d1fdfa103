import { request } from "../api/client";
import {
  EditorLinkDocument,
  EditorUpdateLinkDocument,
  type EditorUpdateLinkMutation,
  type LinkSettingsFragment,
  type UpdateLinkInput,
} from "../api/operations";
import type { UserError } from "../api/problems";
import { changedFields, draftOf } from "./draft";

export function isConflict(errors: UserError[]): boolean {
  return errors.some((error) => "code" in error && error.code === "CONFLICT");
}

/**
 * Tells whether a link has changed in a way that the author of an edit should see before saving.
 * A revision alone does not tell, because it also rises with a block, the last click or a fetched title.
 */
export function needsReview(
  before: LinkSettingsFragment,
  after: LinkSettingsFragment,
  editsTitle: boolean,
): boolean {
  const ignored = before.fetchingTitle && !editsTitle ? ["fetchTitle", "title"] : ["fetchTitle"];
  const changed = changedFields(draftOf(before), draftOf(after));
  return before.hasPassword !== after.hasPassword || changed.some((field) => !ignored.includes(field));
}

/** Saves an edit that was made from `link`. It answers CONFLICT only for a change that needs review. */
export async function saveEdit({
  link,
  input,
}: {
  link: LinkSettingsFragment;
  input: UpdateLinkInput;
}): Promise<EditorUpdateLinkMutation> {
  const { id } = link;
  let expectedRevision = link.revision;
  for (;;) {
    const result = await request(EditorUpdateLinkDocument, { id, input, expectedRevision });
    if (!isConflict(result.updateLink.userErrors)) return result;
    const { link: current } = await request(EditorLinkDocument, { id });
    if (!current || current.revision <= expectedRevision || needsReview(link, current, "title" in input))
      return result;
    expectedRevision = current.revision;
  }
}
