import type { UserError } from "../api/problems";
import { incompleteTime } from "./TimeField";
import type { Draft } from "./draft";

const largestInt = 2 ** 31 - 1;

function isWhole(text: string, least: number, most: number): boolean {
  return /^\d+$/.test(text.trim()) && Number(text) >= least && Number(text) <= most;
}

/** Finds the values that cannot be put in a request at all. The server validates the rest. */
export function validateDraft(draft: Draft): UserError[] {
  const found: UserError[] = [];
  const note = (path: string, message: string): number => found.push({ field: path.split("."), message });
  const checkTime = (path: string, time: string): void => {
    if (time === incompleteTime) note(path, "Give both the date and the time, or clear the field.");
  };

  checkTime("startsAt", draft.startsAt);
  checkTime("expiresAt", draft.expiresAt);
  draft.rules.forEach((rule, i) => {
    checkTime(`rules.${i}.from`, rule.from);
    checkTime(`rules.${i}.until`, rule.until);
  });
  if (draft.maxClicks.trim() && !isWhole(draft.maxClicks, 1, largestInt)) {
    note("maxClicks", "Give a whole number from 1 to 2,147,483,647, or leave it empty for no cap.");
  }
  draft.variants.forEach(({ weight }, i) => {
    if (!isWhole(weight, 0, 10_000)) {
      note(`variants.${i}.weight`, "Give a whole number from 0 to 10,000.");
    }
  });
  try {
    if (draft.metadata.trim()) JSON.parse(draft.metadata);
  } catch (error) {
    note("metadata", `This is not valid JSON. ${error instanceof Error ? error.message : ""}`);
  }
  return found;
}
