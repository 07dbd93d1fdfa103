import { useState } from "preact/hooks";
import type { Outcome } from "./bulk";
import type { LinkActions } from "./useLinkActions";

interface BulkForm {
  /** Takes the change that is under way, or what the form still lacks. */
  submit: (work: Promise<Outcome> | string) => Promise<void>;
  busy: boolean;
  error: string | undefined;
}

/** The state of a dialog that changes the selected links. */
export function useBulkForm(actions: LinkActions, onClose: () => void): BulkForm {
  const [error, setError] = useState<string>();
  const [busy, setBusy] = useState(false);

  async function submit(work: Promise<Outcome> | string): Promise<void> {
    if (typeof work === "string") return setError(work);
    setBusy(true);
    const { changed, refused } = await work;
    setBusy(false);
    const reasons = new Set(refused.map(({ message }) => message));
    if (changed.size > 0 || reasons.size > 1) return onClose();
    // One reason for every link points at the input, so the form stays open with it.
    actions.dismiss();
    setError([...reasons][0]);
  }

  return { submit, busy, error };
}
