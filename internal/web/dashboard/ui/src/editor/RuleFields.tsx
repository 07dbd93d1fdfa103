import { Plus, X } from "lucide-preact";
import type { JSX } from "preact";
import { AddressField } from "../kit/AddressField";
import { Button } from "../kit/Button";
import { Checkbox } from "../kit/Checkbox";
import { ChipsField } from "../kit/ChipsField";
import { IconButton } from "../kit/IconButton";
import { TextField } from "../kit/TextField";
import { sentence } from "../kit/format";
import { GroupProblem } from "./Section";
import { TimeField, zoneNote } from "./TimeField";
import { countries, countryCode, countryName, devices, systems } from "./audience";
import { replaced, type RuleDraft, without } from "./draft";
import type { Editor } from "./useEditor";

const maxParameters = 10;
const countryNames = countries.map(({ name }) => name);

interface Props {
  editor: Editor;
  rule: RuleDraft;
  index: number;
}

export function RuleFields({ editor, rule, index }: Props): JSX.Element {
  const path = `rules.${index}`;
  const { parameters } = rule;
  const error = (field: string): string | undefined => editor.problems.at(`${path}.${field}`);
  const rulesWith = (change: Partial<RuleDraft>): RuleDraft[] => replaced(editor.draft.rules, index, change);
  const set = (change: Partial<RuleDraft>): void => editor.set({ rules: rulesWith(change) });

  return (
    <>
      <GroupProblem editor={editor} path={path} />
      <div class="fields">
        <ChipsField
          label="Countries"
          placeholder="Name or code"
          value={rule.countries.map(countryName)}
          onValue={(names) => set({ countries: [...new Set(names.map(countryCode))] })}
          suggestions={countryNames}
          error={error("countries")}
        />
        <ChipsField
          label="Languages"
          placeholder="de, pt-BR"
          value={rule.languages}
          onValue={(languages) => set({ languages })}
          error={error("languages")}
        />
      </div>
      <div class="fields">
        <ChipsField
          label="Systems"
          placeholder="iOS, Windows"
          value={rule.operatingSystems}
          onValue={(operatingSystems) => set({ operatingSystems })}
          suggestions={systems}
          error={error("operatingSystems")}
        />
        <fieldset class="editor-group">
          <legend>Devices</legend>
          <div class="row editor-devices">
            {devices.map((device) => (
              <Checkbox
                key={device}
                label={sentence(device)}
                checked={rule.devices.includes(device)}
                onValue={(on) =>
                  set({
                    devices: on
                      ? [...rule.devices, device]
                      : rule.devices.filter((other) => other !== device),
                  })
                }
              />
            ))}
          </div>
          <GroupProblem editor={editor} path={`${path}.devices`} />
        </fieldset>
      </div>
      <div class="fields">
        <TimeField
          label="From"
          value={rule.from}
          onValue={(from) => set({ from })}
          error={error("from")}
          hint={zoneNote}
        />
        <TimeField
          label="Until"
          value={rule.until}
          onValue={(until) => set({ until })}
          error={error("until")}
        />
      </div>
      <GroupProblem editor={editor} path={`${path}.parameters`} />
      {parameters.map((parameter, i) => (
        <div key={i} class="editor-parameter pairs">
          <TextField
            label="Query parameter"
            value={parameter.name}
            onValue={(name) => set({ parameters: replaced(parameters, i, { name }) })}
            error={error(`parameters.${i}.name`)}
          />
          <TextField
            label="Value"
            placeholder="Any"
            value={parameter.value}
            onValue={(value) => set({ parameters: replaced(parameters, i, { value }) })}
            error={error(`parameters.${i}.value`)}
          />
          {!editor.readOnly && (
            <IconButton
              icon={X}
              label={`Remove parameter ${i + 1}`}
              onClick={() => editor.rearrange({ rules: rulesWith({ parameters: without(parameters, i) }) })}
            />
          )}
        </div>
      ))}
      {!editor.readOnly && parameters.length < maxParameters && (
        <div>
          <Button
            small
            tone="quiet"
            icon={Plus}
            onClick={() => set({ parameters: [...parameters, { name: "", value: "" }] })}
          >
            Require a query parameter
          </Button>
        </div>
      )}
      <AddressField
        label="Send them to"
        value={rule.url}
        onValue={(url) => set({ url })}
        error={error("url")}
      />
    </>
  );
}
