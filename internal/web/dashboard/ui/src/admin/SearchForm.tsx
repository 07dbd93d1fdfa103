import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Search } from "lucide-preact";
import { Button } from "../kit/Button";
import { TextField } from "../kit/TextField";
import "./admin.css";

interface Props {
  label: string;
  value: string | undefined;
  onSearch: (value: string | undefined) => void;
}

/** The API matches whole values only, so this searches on Enter and not on each key. */
export function SearchForm({ label, value, onSearch }: Props): JSX.Element {
  const [text, setText] = useState(value ?? "");
  useEffect(() => setText(value ?? ""), [value]);

  function submit(event: Event): void {
    event.preventDefault();
    onSearch(text.trim() || undefined);
  }

  function edit(typed: string): void {
    setText(typed);
    if (!typed && value) onSearch(undefined);
  }

  return (
    <form role="search" aria-label={label} class="admin-search" onSubmit={submit}>
      <TextField
        type="search"
        label={label}
        hideLabel
        placeholder={label}
        value={text}
        onValue={edit}
        autocapitalize="off"
        spellcheck={false}
      />
      <Button type="submit" icon={Search}>
        Find
      </Button>
    </form>
  );
}
