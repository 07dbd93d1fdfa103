import { currentWorkspace, request, type Operation } from "../api/client";
import {
  BulkDeleteLinksDocument,
  BulkMoveLinksDocument,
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
  return inBatches(links, BulkUpdateLinksDocument, { input: {}, ...edit });
}

export function deleteLinks(links: NamedLink[]): Promise<Outcome> {
  return inBatches(links, BulkDeleteLinksDocument, {});
}

export function moveLinks(links: NamedLink[], toWorkspaceId: string): Promise<Outcome> {
  return inBatches(links, BulkMoveLinksDocument, { toWorkspaceId });
}

/** Runs a mutation that takes $ids on all the links. A call that fails refuses every link of its batch. */
export async function inBatches<Variables>(
  links: NamedLink[],
  operation: Operation<Record<string, Answer>, Variables>,
  variables: NoInfer<Omit<Variables, "ids">>,
): Promise<Outcome> {
  const outcome: Outcome = { changed: new Map(), refused: [] };
  // The user may switch workspace before the last batch.
  const workspace = currentWorkspace();
  for (let start = 0; start < links.length; start += batchSize) {
    const batch = links.slice(start, start + batchSize);
    const ids = batch.map(({ id }) => id);
    const answer = await request(operation, { ...variables, ids } as Variables, { workspace }).then(
      (result) => Object.values(result)[0] as Answer,
      (error: Error): Answer => ({ results: [], userErrors: [error] }),
    );
    batch.forEach((link, index) => {
      const result = answer.results[index];
      const errors = (result ?? answer).userErrors;
      if (result && errors.length === 0) outcome.changed.set(link.id, result.link ?? null);
      else outcome.refused.push({ link, message: errors.map(({ message }) => message).join(" ") });
    });
  }
  return outcome;
}
