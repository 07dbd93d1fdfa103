import { request } from "../api/client";
import { ListBundleLinksDocument, UpdateBundleDocument } from "../api/operations";

async function linkIdsOf(id: string): Promise<string[]> {
  const ids: string[] = [];
  let after: string | null | undefined;
  do {
    const page = (await request(ListBundleLinksDocument, { id, after })).bundle?.links;
    ids.push(...(page?.nodes ?? []).map((link) => link.id));
    after = page?.pageInfo.hasNextPage ? page.pageInfo.endCursor : null;
  } while (after);
  return ids;
}

/**
 * Puts the links of `order` first. The API replaces the whole list, so that is read afresh: links that
 * are not loaded, or that someone else has added, stay in the bundle, and removed ones stay out.
 */
export async function saveOrder(id: string, order: string[]): Promise<void> {
  const current = await linkIdsOf(id);
  const members = new Set(current);
  const linkIds = [...new Set([...order.filter((linkId) => members.has(linkId)), ...current])];
  const [refusal] = (await request(UpdateBundleDocument, { id, input: { linkIds } })).updateBundle.userErrors;
  if (refusal) throw new Error(refusal.message);
}
