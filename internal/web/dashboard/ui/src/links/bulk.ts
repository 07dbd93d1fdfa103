import { actingIn, request } from "../api/client";
import {
  BulkDeleteLinksDocument,
  BulkUpdateLinksDocument,
  type ListedLinkFragment,
  type UpdateLinkInput,
} from "../api/operations";
import type { NamedLink } from "./LinkNames";

export interface Edit {
  input?: UpdateLinkInput;
  addTags?: string[];
  removeTags?: string[];
}

export interface Refusal {
  link: NamedLink;
  message: string;
}

export interface Outcome {
  /** By id: the link as it now is, or null if the call answers with no link, as a delete does. */
  changed: Map<string, ListedLinkFragment | null>;
  refused: Refusal[];
}

interface Refusable {
  userErrors: { message: string }[];
}

interface Answer extends Refusable {
  results: (Refusable & { link?: ListedLinkFragment | null })[];
}

// The API takes 1,000, but a call must also end within its time limit on a busy server.
const batchSize = 200;

export function editLinks(links: NamedLink[], edit: Edit): Promise<Outcome> {
  return inBatches(
    links,
    async (ids, workspace) =>
      (await request(BulkUpdateLinksDocument, { ids, input: {}, ...edit }, { workspace })).updateLinks,
  );
}

export function deleteLinks(links: NamedLink[]): Promise<Outcome> {
  return inBatches(
    links,
    async (ids, workspace) => (await request(BulkDeleteLinksDocument, { ids }, { workspace })).deleteLinks,
  );
}

export async function inBatches(
  links: NamedLink[],
  send: (ids: string[], workspace: string | null) => Promise<Answer>,
): Promise<Outcome> {
  const outcome: Outcome = { changed: new Map(), refused: [] };
  // The user may switch workspace before the last batch.
  const workspace = actingIn();
  for (let start = 0; start < links.length; start += batchSize) {
    const batch = links.slice(start, start + batchSize);
    const answer = await send(
      batch.map(({ id }) => id),
      workspace,
    ).catch((error: Error): Answer => ({
      results: [],
      userErrors: [error],
    }));
    batch.forEach((link, index) => {
      const result = answer.results[index];
      const errors = (result ?? answer).userErrors;
      if (result && errors.length === 0) outcome.changed.set(link.id, result.link ?? null);
      else outcome.refused.push({ link, message: errors.map(({ message }) => message).join(" ") });
    });
  }
  return outcome;
}
