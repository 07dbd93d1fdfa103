import { Hash } from "lucide-preact";
import type { JSX } from "preact";
import type { CodeStyle } from "../api/operations";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { Checkbox } from "../kit/Checkbox";
import { SelectField } from "../kit/SelectField";
import { TextField } from "../kit/TextField";
import { sentence } from "../kit/format";
import { Section } from "./Section";
import type { Editor } from "./useEditor";

const styles: { value: CodeStyle | ""; label: string }[] = [
  { value: "", label: "Default" },
  { value: "RANDOM", label: "Random: 7 characters" },
  { value: "COMPACT", label: "Compact: 6, for SMS" },
  { value: "READABLE", label: "Readable: 8, for print" },
  { value: "SECRET", label: "Secret: 22, unguessable" },
];

export function GeneratedCodeSection({ editor }: { editor: Editor }): JSX.Element {
  const { alias, codeStyle, prefix, reuseExisting } = editor.draft;
  const generated = alias.trim() === "";
  return (
    <Section
      editor={editor}
      icon={Hash}
      title="Code options"
      fields={["codeStyle", "prefix", "reuseExisting"]}
      summary={[
        generated && codeStyle && sentence(codeStyle),
        generated && prefix && `Under ${prefix}/`,
        reuseExisting && "Reuses a link",
      ]}
    >
      {generated ? (
        <div class="fields">
          <SelectField
            label="Code style"
            value={codeStyle}
            onValue={(style) => editor.set({ codeStyle: style })}
            options={styles}
            error={editor.problems.at("codeStyle")}
          />
          <TextField
            label="Prefix"
            {...editor.text("prefix")}
            autocapitalize="off"
            hint="shop gives shop/4c92XbA."
          />
        </div>
      ) : (
        <p class="muted small">
          A style and a prefix apply to a generated code. Empty the short code to choose them.
        </p>
      )}
      <Checkbox
        label="Reuse an identical link"
        {...editor.flag("reuseExisting")}
        hint="If an active link was made with exactly these settings, you get that one."
      />
    </Section>
  );
}

export function FurtherCodesSection({ editor, codes }: { editor: Editor; codes: string[] }): JSX.Element {
  return (
    <Section
      editor={editor}
      icon={Hash}
      title="Further codes"
      fields={[]}
      summary={codes.slice(1)}
      otherwise="None"
    >
      <p class="muted small">
        Every code that this link has had still leads to it, and they share its statistics. To add one, change
        the short code and save.
      </p>
      <ul class="editor-codes">
        {codes.map((code) => (
          <li key={code} class="spread">
            <span class="mono wrap-anywhere">{code}</span>
            {code === editor.draft.alias ? (
              <Badge tone="accent">Main code</Badge>
            ) : (
              !editor.readOnly && (
                <Button small aria-label={`Make main: ${code}`} onClick={() => editor.set({ alias: code })}>
                  Make main
                </Button>
              )
            )}
          </li>
        ))}
      </ul>
    </Section>
  );
}
