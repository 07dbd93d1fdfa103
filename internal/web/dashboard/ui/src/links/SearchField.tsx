import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { TextField } from "../kit/TextField";
import { useLatest } from "../kit/useLatest";
import "./links.css";

const pauseMs = 200;

interface Props {
  label: string;
  placeholder: string;
  value: string;
  onSearch: (text: string) => void;
}

/** Reports its text when typing pauses, and follows `value` when something else changes that. */
export function SearchField({ label, placeholder, value, onSearch }: Props): JSX.Element {
  const [text, setText] = useState(value);
  const box = useRef<HTMLDivElement>(null);
  const reported = useRef(value);
  const report = useLatest(onSearch);

  useEffect(() => {
    if (value !== reported.current) setText(value);
    reported.current = value;
  }, [value]);

  useEffect(() => {
    const timer = setTimeout(() => {
      if (text === reported.current) return;
      reported.current = text;
      report.current(text);
    }, pauseMs);
    return () => clearTimeout(timer);
  }, [text, report]);

  useEffect(() => {
    function focusOnSlash(event: KeyboardEvent): void {
      if (event.key !== "/" || event.ctrlKey || event.metaKey || isTyping(event.target)) return;
      if (document.querySelector("dialog[open]") && !box.current?.closest("dialog")) return;
      event.preventDefault();
      box.current?.querySelector("input")?.focus();
    }
    document.addEventListener("keydown", focusOnSlash);
    return () => document.removeEventListener("keydown", focusOnSlash);
  }, []);

  return (
    <div class="links-search" role="search" ref={box}>
      <TextField
        label={label}
        hideLabel
        type="search"
        placeholder={placeholder}
        aria-keyshortcuts="/"
        value={text}
        onValue={setText}
      />
      {!text && <kbd aria-hidden="true">/</kbd>}
    </div>
  );
}

function isTyping(target: EventTarget | null): boolean {
  if (!(target instanceof HTMLInputElement)) return target instanceof HTMLTextAreaElement;
  // The URL field has the focus when the page opens, and no URL starts with a slash.
  if (target.inputMode === "url") return target.value !== "";
  return target.type !== "checkbox";
}
