import type { Pages } from "../api/usePages";

/** Puts a mutation's result in its row, which keeps the pages that were loaded. */
export function replaceRow<Row extends { id: string }>(pages: Pages<Row>, changed: Row): void {
  pages.change((rows) => rows.map((row) => (row.id === changed.id ? changed : row)));
}
