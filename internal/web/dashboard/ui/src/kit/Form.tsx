import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { isUnder, type Problems } from "../api/problems";
import { Notice } from "./Notice";

interface Props {
  onSubmit: () => Promise<unknown> | void;
  problems?: Problems;
  /** The paths whose problems the fields show. The others go at the top. */
  shown?: string[];
  children: ComponentChildren;
}

export function Form({ onSubmit, problems, shown = [], children }: Props): VNode {
  const form = useRef<HTMLFormElement>(null);
  const submitting = useRef(false);
  const others = problems?.all.filter((problem) => !shown.some((path) => isUnder(problem, path))) ?? [];

  // Compared by value, so that problems which are built in each render do not keep taking the focus.
  const signature = JSON.stringify(problems?.all ?? []);
  useEffect(() => {
    if (signature !== "[]") pointAtProblem(form.current);
  }, [signature]);

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    // A dialog's form may be rendered inside another form.
    event.stopPropagation();
    if (submitting.current) return;
    submitting.current = true;
    try {
      await onSubmit();
    } finally {
      submitting.current = false;
    }
    requestAnimationFrame(() => pointAtProblem(form.current));
  }

  return (
    <form ref={form} class="stack" onSubmit={(event) => void submit(event)}>
      {others.length > 0 && (
        <Notice tone="danger">
          {others.map(({ message }, index) => (
            <p key={index}>{message}</p>
          ))}
        </Notice>
      )}
      {children}
    </form>
  );
}

function pointAtProblem(form: HTMLFormElement | null): void {
  const invalid = form?.querySelector<HTMLElement>('[aria-invalid="true"]');
  if (!invalid) return form?.querySelector(":scope > .notice-danger")?.scrollIntoView({ block: "nearest" });
  invalid.closest("details")?.setAttribute("open", "");
  invalid.focus();
}
