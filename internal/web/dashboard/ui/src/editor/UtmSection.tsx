import { Megaphone } from "lucide-preact";
import type { JSX } from "preact";
import { UtmTemplatesDocument } from "../api/operations";
import { useQuery } from "../api/useQuery";
import { Failure } from "../kit/Failure";
import { SelectField } from "../kit/SelectField";
import { href } from "../kit/navigation";
import { GroupProblem, Section } from "./Section";
import { UtmFields } from "./UtmFields";
import { utmDraft, utmNames } from "./draft";
import type { Editor } from "./useEditor";

export function UtmSection({ editor }: { editor: Editor }): JSX.Element {
  const { utm } = editor.draft;
  const query = useQuery(UtmTemplatesDocument, editor.readOnly ? null : {});
  const templates = query.data?.utmTemplates ?? [];
  const matching = templates.find((template) =>
    utmNames.every((name) => (template.utm[name] ?? "") === utm[name]),
  );

  // A link stores a copy of a template's values, so copying them here shows exactly what will be stored.
  function apply(name: string): void {
    editor.set({ utm: utmDraft(templates.find((template) => template.name === name)?.utm) });
  }

  return (
    <Section
      editor={editor}
      icon={Megaphone}
      title="UTM parameters"
      fields={["utm"]}
      summary={Object.values(utm)}
    >
      <p class="muted small">
        Added to whichever destination a visitor gets, unless it has them already.{" "}
        {!editor.readOnly && <a href={href("/settings/utm")}>Manage templates</a>}
      </p>
      <GroupProblem editor={editor} path="utm" />
      {query.error && <Failure error={query.error} onRetry={query.reload} />}
      {templates.length > 0 && (
        <SelectField
          label="Template"
          value={matching?.name ?? ""}
          onValue={apply}
          options={[
            { value: "", label: "None" },
            ...templates.map(({ name }) => ({ value: name, label: name })),
          ]}
          hint="Replaces the fields below."
        />
      )}
      <UtmFields utm={utm} onUtm={(next) => editor.set({ utm: next })} problems={editor.problems} />
    </Section>
  );
}
