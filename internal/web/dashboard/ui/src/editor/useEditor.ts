import { useMemo, useState } from "preact/hooks";
import type { LinkSettingsFragment } from "../api/operations";
import { type Problems, problemsOf } from "../api/problems";
import type { Binding } from "../kit/useFields";
import { needsReview } from "./conflict";
import { changedFields, type Draft, draftOf } from "./draft";
import { merge } from "./merge";
import { validateDraft } from "./validateDraft";

type TextName = { [Name in keyof Draft]: string extends Draft[Name] ? Name : never }[keyof Draft];
type FlagName = { [Name in keyof Draft]: Draft[Name] extends boolean ? Name : never }[keyof Draft];
type GroupName = "deepLinks" | "utm" | "card";

/** The state of the link form, which its sections share. */
export interface Editor {
  /** Undefined for a new link. */
  link: LinkSettingsFragment | undefined;
  saved: Draft;
  draft: Draft;
  dirty: boolean;
  /** The link as it was when the editing began, if someone else has changed it since. */
  outdated: LinkSettingsFragment | undefined;
  readOnly: boolean;
  problems: Problems;
  set: (change: Partial<Draft>) => void;
  /** For moving or removing rows, after which a problem's position would name another row. */
  rearrange: (change: Partial<Draft>) => void;
  discard: () => void;
  /** Drops the edits of this draft once it is saved as `written`, and keeps what was typed since. */
  markSaved: (written: LinkSettingsFragment) => void;
  /** Shows the draft's validation errors, and tells whether it can be sent. */
  check: () => boolean;
  text: (name: TextName) => Binding<string>;
  part: <Group extends GroupName>(group: Group, name: keyof Draft[Group] & string) => Binding<string>;
  flag: (name: FlagName) => {
    checked: boolean;
    onValue: (checked: boolean) => void;
    error: string | undefined;
  };
}

interface Options {
  link?: LinkSettingsFragment;
  /** Where a new link's form starts. */
  start?: Draft;
  readOnly?: boolean;
  mutation: { problems: Problems; reset: () => void };
}

/** Keeps edits apart from the saved link, so that untouched fields follow when it is read again. */
export function useEditor({ link, start, readOnly = false, mutation }: Options): Editor {
  const saved = useMemo(() => start ?? draftOf(link), [link, start]);
  const [edits, setEdits] = useState<Partial<Draft>>({});
  const [validationErrors, setValidationErrors] = useState<Problems>();
  const [outdated, setOutdated] = useState<LinkSettingsFragment>();
  const draft = { ...saved, ...edits };
  const problems = validationErrors ?? mutation.problems;

  const set = (change: Partial<Draft>): void => setEdits((before) => ({ ...before, ...change }));
  const forgetProblems = (): void => {
    setValidationErrors(undefined);
    mutation.reset();
  };

  // When someone else's change arrives, the edits are made again on top of it.
  const [base, setBase] = useState(link);
  if (base && link && link.revision > base.revision) {
    setBase(link);
    const was = draftOf(base);
    const mine = { ...was, ...edits };
    const merged = merge(was, mine, saved);
    setEdits(Object.fromEntries(changedFields(saved, merged).map((field) => [field, merged[field]])));
    const edited = changedFields(was, mine);
    if (edited.length > 0 && needsReview(base, link, edited.includes("title"))) setOutdated(outdated ?? base);
    forgetProblems();
  }

  return {
    link,
    outdated,
    saved,
    draft,
    dirty: changedFields(saved, draft).length > 0,
    readOnly,
    problems,
    set,
    rearrange(change) {
      set(change);
      forgetProblems();
    },
    discard() {
      setEdits({});
      setOutdated(undefined);
      forgetProblems();
    },
    markSaved(written) {
      setBase(written);
      setOutdated(undefined);
      setEdits((now) =>
        Object.fromEntries(
          Object.entries(now).filter(([name, value]) => value !== edits[name as keyof Draft]),
        ),
      );
    },
    check() {
      const found = validateDraft(draft);
      forgetProblems();
      if (found.length > 0) setValidationErrors(problemsOf(found));
      return found.length === 0;
    },
    text: (name) => ({
      value: draft[name],
      onValue: (value) => set({ [name]: value }),
      error: problems.at(name),
    }),
    part: (group, name) => ({
      value: draft[group][name] as string,
      onValue: (value) => set({ [group]: { ...draft[group], [name]: value } }),
      error: problems.at(`${group}.${name}`),
    }),
    flag: (name) => ({
      checked: draft[name],
      onValue: (checked) => set({ [name]: checked }),
      error: problems.at(name),
    }),
  };
}
