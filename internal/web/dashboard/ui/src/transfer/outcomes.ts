import type { ImportRowFragment } from "../api/operations";

interface OutcomeCount {
  key: keyof ImportRowFragment["counts"];
  label: string;
  count: number;
}

const wording = [
  ["created", "Created", "To create"],
  ["updated", "Updated", "To update"],
  ["unchanged", "Unchanged", "Unchanged"],
  ["skipped", "Skipped", "To skip"],
  ["failed", "Failed", "Would fail"],
] as const;

/** A dry run's counts are worded so that nobody takes them for links that exist. */
export function outcomeCounts(job: ImportRowFragment): OutcomeCount[] {
  return wording.map(([key, real, dry]) => ({
    key,
    label: job.settings?.dryRun ? dry : real,
    count: job.counts[key],
  }));
}
