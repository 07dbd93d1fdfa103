import { ChevronDown, type LucideIcon } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Editor } from "./useEditor";

interface Props {
  editor: Editor;
  icon: LucideIcon;
  title: string;
  /** What is set. Entries without text are left out. */
  summary: (string | false | undefined)[];
  /** The summary when nothing is set. */
  otherwise?: string;
  /** The paths whose problems are shown inside. */
  fields: string[];
  children: ComponentChildren;
}

export function Section({
  editor,
  icon: Icon,
  title,
  summary,
  otherwise = "Not set",
  fields,
  children,
}: Props): JSX.Element {
  const details = useRef<HTMLDetailsElement>(null);
  const { problems } = editor;
  const invalid = fields.some((field) => problems.at(field) !== undefined);
  const set = summary.filter(Boolean).join(" · ");

  // The section opens before the form focuses the invalid field, which cannot be focused while closed.
  useLayoutEffect(() => {
    if (invalid && details.current) details.current.open = true;
  }, [invalid, problems]);

  return (
    <details ref={details} class="editor-section" data-state={invalid ? "invalid" : set ? "set" : "unset"}>
      <summary>
        <Icon class="editor-section-icon" size={16} aria-hidden="true" />
        <span class="editor-section-title">{title}</span>
        <span class="editor-section-summary truncate">
          {invalid ? "Needs a correction" : set || otherwise}
        </span>
        <ChevronDown class="editor-section-chevron" size={16} aria-hidden="true" />
      </summary>
      <fieldset class="editor-group stack" disabled={editor.readOnly} aria-label={title}>
        {children}
      </fieldset>
    </details>
  );
}

/** The problem of a list or a row as a whole, which no single field shows. */
export function GroupProblem({ editor, path }: { editor: Editor; path: string }): JSX.Element | null {
  const problem = editor.problems.all.find((candidate) => candidate.path === path);
  return problem ? (
    <p class="editor-problem" role="alert" tabIndex={-1} aria-invalid="true">
      {problem.message}
    </p>
  ) : null;
}
