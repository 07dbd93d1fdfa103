import type { Draft } from "./draft";

function same(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

function has(list: unknown[], item: unknown): boolean {
  return list.some((other) => same(other, item));
}

/** Keeps what either side added, and drops what either removed. An edited item counts as both. */
function mergeLists(base: unknown[], mine: unknown[], theirs: unknown[]): unknown[] {
  // The order of rules matters, so the result follows my order only if I changed that.
  const reordered = !same(
    mine.filter((item) => has(base, item)),
    base.filter((item) => has(mine, item)),
  );
  const [leading, other] = reordered ? [mine, theirs] : [theirs, mine];
  const removed = (item: unknown): boolean => has(base, item) && !has(other, item);
  const merged = [...leading];
  let position = merged.length;
  for (const item of [...other].reverse()) {
    const found = merged.findIndex((each) => same(each, item));
    if (found >= 0) position = found;
    else if (!has(base, item)) {
      // An edited item takes the place of its old form, ahead of what was added after that.
      const previous = merged.slice(0, position).findLastIndex((each) => has(base, each));
      if (removed(merged[previous])) position = previous;
      merged.splice(position, 0, item);
    }
  }
  return merged.filter((item) => !removed(item));
}

/** Joins two edits of `base`. Where both changed one plain value, mine wins. */
export function merge<T>(base: T, mine: T, theirs: T): T {
  if (same(mine, base)) return theirs;
  if (same(theirs, base) || typeof mine !== "object" || mine === null) return mine;
  if (Array.isArray(mine)) return mergeLists(base as unknown[], mine, theirs as unknown[]) as T;
  const keys = Object.keys(mine) as (keyof T)[];
  return Object.fromEntries(keys.map((key) => [key, merge(base[key], mine[key], theirs[key])])) as T;
}

/** The fields in which saving `mine` would replace a value that the other side gave. */
export function conflictingFields(base: Draft, mine: Draft, theirs: Draft): (keyof Draft)[] {
  return (Object.keys(mine) as (keyof Draft)[]).filter(
    (field) =>
      !Array.isArray(mine[field]) &&
      !same(merge(base[field], mine[field], theirs[field]), merge(base[field], theirs[field], mine[field])),
  );
}
