import { ArrowDown, ArrowUp, Plus, Signpost, Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { Button } from "../kit/Button";
import { IconButton } from "../kit/IconButton";
import { plural } from "../kit/format";
import { RuleFields } from "./RuleFields";
import { GroupProblem, Section } from "./Section";
import { blankRule, without } from "./draft";
import type { Editor } from "./useEditor";
import { ruleConditions } from "./wording";

const maxRules = 50;

export function RulesSection({ editor }: { editor: Editor }): JSX.Element {
  const { rules } = editor.draft;

  function move(from: number, to: number): void {
    const rest = without(rules, from);
    editor.rearrange({ rules: [...rest.slice(0, to), ...rules.slice(from, from + 1), ...rest.slice(to)] });
  }

  return (
    <Section
      editor={editor}
      icon={Signpost}
      title="Routing rules"
      fields={["rules"]}
      summary={[rules.length > 0 && plural(rules.length, "rule"), ...rules.map(ruleConditions)]}
    >
      <p class="muted small">
        Rules are tried from the top, and the first match decides. A visitor must meet all of a rule's
        conditions.
      </p>
      <GroupProblem editor={editor} path="rules" />
      {rules.map((rule, i) => (
        <div key={i} class="editor-item stack" role="group" aria-label={`Rule ${i + 1}`}>
          <div class="spread">
            <strong>Rule {i + 1}</strong>
            {!editor.readOnly && (
              <div class="editor-item-buttons">
                <IconButton
                  icon={ArrowUp}
                  label={`Move rule ${i + 1} up`}
                  disabled={i === 0}
                  onClick={() => move(i, i - 1)}
                />
                <IconButton
                  icon={ArrowDown}
                  label={`Move rule ${i + 1} down`}
                  disabled={i === rules.length - 1}
                  onClick={() => move(i, i + 1)}
                />
                <IconButton
                  icon={Trash2}
                  label={`Remove rule ${i + 1}`}
                  onClick={() => editor.rearrange({ rules: without(rules, i) })}
                />
              </div>
            )}
          </div>
          <RuleFields editor={editor} rule={rule} index={i} />
        </div>
      ))}
      {!editor.readOnly && rules.length < maxRules && (
        <div>
          <Button small icon={Plus} onClick={() => editor.set({ rules: [...rules, blankRule] })}>
            Add a rule
          </Button>
        </div>
      )}
    </Section>
  );
}
