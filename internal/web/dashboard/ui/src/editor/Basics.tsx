import type { JSX } from "preact";
import { TagNamesDocument } from "../api/operations";
import { useQuery } from "../api/useQuery";
import { useVerifiedHosts } from "../api/useVerifiedHosts";
import { AddressField } from "../kit/AddressField";
import { Card } from "../kit/Card";
import { Checkbox } from "../kit/Checkbox";
import { ChipsField } from "../kit/ChipsField";
import { Failure } from "../kit/Failure";
import { SelectField } from "../kit/SelectField";
import { TextField } from "../kit/TextField";
import type { Editor } from "./useEditor";

export function Basics({ editor }: { editor: Editor }): JSX.Element {
  const { link, draft, problems, readOnly } = editor;
  const tags = useQuery(TagNamesDocument, readOnly ? null : { first: 100 });
  const { hosts, ...domains } = useVerifiedHosts(!link);

  return (
    <Card>
      <fieldset class="editor-group stack" disabled={readOnly} aria-label="Basics">
        <AddressField
          label="Destination"
          {...editor.text("url")}
          autofocus={!link}
          hint={
            draft.variants.length > 0 ? "While there are variants, visitors go to those instead." : undefined
          }
        />
        {domains.error && <Failure error={domains.error} onRetry={domains.reload} />}
        <div class="fields">
          {hosts.length > 0 && (
            <SelectField
              label="Domain"
              {...editor.text("domain")}
              options={[
                { value: "", label: "Default domain" },
                ...hosts.map((host) => ({ value: host, label: host })),
              ]}
              hint="It cannot be changed later."
            />
          )}
          <TextField
            label="Short code"
            {...editor.text("alias")}
            autocomplete="off"
            autocapitalize="off"
            spellcheck={false}
            hint={
              link ? "If you change it, the old code keeps working." : "Leave it empty to have one generated."
            }
          />
        </div>
        <TextField label="Title" {...editor.text("title")} autocomplete="off" />
        {!readOnly && (
          <Checkbox
            label="Fetch the title from the page"
            {...editor.flag("fetchTitle")}
            hint={link?.fetchingTitle ? "It is being fetched now." : undefined}
          />
        )}
        <ChipsField
          label="Tags"
          value={draft.tags}
          onValue={(values) => editor.set({ tags: values })}
          suggestions={tags.data?.tags?.nodes.map(({ name }) => name)}
          error={problems.at("tags")}
        />
        {link && (
          <Checkbox
            label="Disable this link"
            {...editor.flag("disabled")}
            hint="Visitors go to its fallback, or are told that it has ended."
          />
        )}
      </fieldset>
    </Card>
  );
}
