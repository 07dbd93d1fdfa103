import type { JSX } from "preact";
import { useEffect, useId, useState } from "preact/hooks";
import { TagNamesDocument } from "../api/operations";
import { useQuery } from "../api/useQuery";
import { useSearch } from "../kit/navigation";
import { SelectField, type Option } from "../kit/SelectField";
import { TextField } from "../kit/TextField";
import { useDebounced } from "../kit/useDebounced";
import { statusLabels } from "./listing";

const statuses = Object.entries(statusLabels).map(([status, label]) => ({
  value: status.toLowerCase(),
  label,
}));

function either(yes: string, no: string): Option<string>[] {
  return [
    { value: "yes", label: yes },
    { value: "no", label: no },
  ];
}

export function FilterPanel({
  domains,
  creators,
}: {
  domains: string[];
  creators: Option<string>[];
}): JSX.Element {
  const hosts = [location.hostname, ...domains].map((host) => ({ value: host, label: host }));
  return (
    <div class="links-filters panel" role="group" aria-label="Filters">
      <ExactFilter name="tag" label="Tag" suggest={(text) => <TagOptions text={text} />} />
      <ChoiceFilter name="status" label="Status" choices={statuses} />
      <ChoiceFilter name="clicked" label="Clicks" choices={either("Clicked", "Never clicked")} />
      <ChoiceFilter name="broken" label="Destination" choices={either("Broken", "Not broken")} />
      {domains.length > 0 && <ChoiceFilter name="domain" label="Domain" choices={hosts} />}
      <ChoiceFilter name="creator" label="Made by" choices={creators} />
      <ExactFilter name="externalId" label="External ID" />
    </div>
  );
}

function ChoiceFilter({
  name,
  label,
  choices,
}: {
  name: string;
  label: string;
  choices: Option<string>[];
}): JSX.Element {
  const [search, setSearch] = useSearch();
  return (
    <SelectField
      label={label}
      value={choices.find(({ value }) => value === search[name])?.value ?? ""}
      options={[{ value: "", label: "Any" }, ...choices]}
      onValue={(value) => setSearch({ [name]: value || undefined })}
    />
  );
}

interface ExactProps {
  name: string;
  label: string;
  /** Draws the suggestions for what has been typed. */
  suggest?: (text: string) => JSX.Element;
}

/** Half a value matches nothing, so it applies only on Enter, on leaving the field or on taking a suggestion. */
function ExactFilter({ name, label, suggest }: ExactProps): JSX.Element {
  const [search, setSearch] = useSearch();
  const applied = search[name] ?? "";
  const [text, setText] = useState(applied);
  const list = useId();
  useEffect(() => setText(applied), [applied]);
  // The handler is not on the input, where preact/compat, once any page has loaded it, would run it for each key.
  return (
    <div
      onChange={(event) =>
        setSearch({ [name]: (event.target as HTMLInputElement).value.trim() || undefined })
      }
    >
      <TextField
        label={label}
        placeholder="Any"
        autocomplete="off"
        list={suggest && list}
        value={text}
        onValue={setText}
      />
      {suggest && <datalist id={list}>{suggest(text)}</datalist>}
    </div>
  );
}

function TagOptions({ text }: { text: string }): JSX.Element {
  const prefix = useDebounced(text.trim(), 200);
  const tags = useQuery(TagNamesDocument, { first: 20, prefix }).data?.tags?.nodes ?? [];
  return (
    <>
      {tags.map(({ name }) => (
        <option key={name} value={name} />
      ))}
    </>
  );
}
