import type { StartImportInput } from "../api/operations";
import { confirm } from "../kit/confirm";

/** Asks before a run that overwrites links. Other runs only add links, and need no confirmation. */
export async function confirmOverwrite({ dryRun, onConflict }: StartImportInput): Promise<boolean> {
  if (dryRun || onConflict !== "UPDATE") return true;
  return confirm({
    title: "Overwrite existing links?",
    body: "A link whose code is in the file takes that row’s values. Its history keeps the earlier ones.",
    action: "Import and update",
  });
}
