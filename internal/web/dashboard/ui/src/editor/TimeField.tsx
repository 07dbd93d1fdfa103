import type { JSX } from "preact";
import { TextField } from "../kit/TextField";
import { browserZone } from "../kit/zone";

/** The value of a field that is filled in part, which the browser would report as empty. */
export const incompleteTime = "incomplete";

export const zoneNote = `Times are in your browser's time zone, ${browserZone()}.`;

function wallClock(iso: string): string {
  const time = new Date(iso);
  if (Number.isNaN(time.getTime())) return "";
  const two = (n: number): string => String(n).padStart(2, "0");
  const day = `${String(time.getFullYear()).padStart(4, "0")}-${two(time.getMonth() + 1)}-${two(time.getDate())}`;
  return `${day}T${two(time.getHours())}:${two(time.getMinutes())}`;
}

interface Props {
  label: string;
  /** An ISO time, "" or `incompleteTime`. */
  value: string;
  onValue: (value: string) => void;
  error?: string;
  hint?: string;
}

export function TimeField({ value, onValue, ...field }: Props): JSX.Element {
  const shown = wallClock(value);

  function take(text: string): void {
    if (text === shown) return;
    const time = new Date(text);
    onValue(text === "" ? "" : Number.isNaN(time.getTime()) ? incompleteTime : time.toISOString());
  }

  // No input event tells an empty field from a half-filled one.
  function notePart({ currentTarget: input }: { currentTarget: HTMLInputElement }): void {
    const state = input.validity.badInput ? incompleteTime : "";
    if (input.value === "" && state !== value) onValue(state);
  }

  return (
    <TextField
      {...field}
      type="datetime-local"
      max="9999-12-31T23:59"
      value={shown}
      onValue={take}
      onKeyUp={notePart}
      onBlur={notePart}
    />
  );
}
