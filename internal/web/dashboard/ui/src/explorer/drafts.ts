import { signedInUser } from "../api/tokens";

const items = new Map<string, string>();
signedInUser.subscribe(() => items.clear());

/**
 * GraphiQL's tabs and history. They may hold a password or a new key, so they stay in memory: they
 * outlast a visit to another page, but not a reload or a sign-out.
 */
export const drafts = {
  getItem: (key: string): string | null => items.get(key) ?? null,
  setItem: (key: string, value: string): void => void items.set(key, value),
  removeItem: (key: string): void => void items.delete(key),
  clear: (): void => items.clear(),
  get length(): number {
    return items.size;
  },
};
