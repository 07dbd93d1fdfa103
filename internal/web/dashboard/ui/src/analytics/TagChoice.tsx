import type { VNode } from "preact";
import { useId, useState } from "preact/hooks";
import { AnalyticsTagsDocument } from "../api/operations";
import { useQuery } from "../api/useQuery";
import { Button } from "../kit/Button";
import { Form } from "../kit/Form";
import { SelectField } from "../kit/SelectField";
import { TextField } from "../kit/TextField";
import { useDebounced } from "../kit/useDebounced";

interface Props {
  /** Empty for the whole workspace. */
  tag: string;
  onTag: (tag: string) => void;
}

export function TagChoice({ tag, onTag }: Props): VNode {
  const { data, error } = useQuery(AnalyticsTagsDocument, { prefix: null });
  if (error ?? data?.tags?.pageInfo.hasNextPage) return <TagSearch key={tag} tag={tag} onTag={onTag} />;
  const names = data?.tags?.nodes.map(({ name }) => name) ?? [];
  if (tag && !names.includes(tag)) names.unshift(tag);
  const options = [
    { value: "", label: "All links" },
    ...names.map((name) => ({ value: name, label: `Tag: ${name}` })),
  ];
  return <SelectField label="Tag" hideLabel value={tag} options={options} onValue={onTag} />;
}

/** For when the tags do not fit one list. */
function TagSearch({ tag, onTag }: Props): VNode {
  const [text, setText] = useState(tag);
  const list = useId();
  const { data } = useQuery(AnalyticsTagsDocument, { prefix: useDebounced(text, 200) });
  return (
    <Form
      onSubmit={() => {
        onTag(text.trim());
      }}
    >
      <div class="analytics-tag-search">
        <TextField
          label="Tag"
          hideLabel
          placeholder="All links, or type a tag"
          list={list}
          value={text}
          onValue={setText}
        />
        <Button type="submit">Show</Button>
      </div>
      <datalist id={list}>
        {data?.tags?.nodes.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </Form>
  );
}
