import type { VNode } from "preact";
import { sentence } from "../kit/format";
import { SelectField } from "../kit/SelectField";
import { TextField } from "../kit/TextField";
import { useViewer } from "../session/viewer";
import { DomainField } from "./DomainField";
import { groupings, type Binder } from "./exportQuery";
import { TimeZoneField } from "./TimeZoneField";

const anything = { value: "", label: "Any" };

const statuses = ["active", "scheduled", "expired", "used_up", "disabled", "blocked"].map((value) => ({
  value,
  label: sentence(value.toUpperCase()),
}));

export function LinkFilters({ bind }: { bind: Binder }): VNode {
  const viewer = useViewer();
  return (
    <div class="fields">
      <TextField label="Search" placeholder="Code, title or destination" {...bind("search")} />
      <TextField label="Tag" {...bind("tag")} />
      <DomainField unset="Any" {...bind("domain")} />
      <SelectField label="Status" options={[anything, ...statuses]} {...bind("status")} />
      {viewer.can("READ_STATS") && (
        <SelectField
          label="Use"
          options={[
            anything,
            { value: "true", label: "Clicked" },
            { value: "false", label: "Never clicked" },
          ]}
          {...bind("clicked")}
        />
      )}
      <SelectField
        label="Destination"
        options={[anything, { value: "true", label: "Broken" }, { value: "false", label: "Not broken" }]}
        {...bind("broken")}
      />
      <TextField label="External id" {...bind("external_id")} />
    </div>
  );
}

const subjects = [
  { value: "workspace", label: "The whole workspace" },
  { value: "tag", label: "The links with a tag" },
  { value: "link", label: "One link" },
];

function defaultRange(by: string): string {
  return by === "week" || by === "month"
    ? `If empty, the range is 30 days and the rest of their first ${by}.`
    : "If empty, the range is 30 days.";
}

export function ClickFilters({ bind, grouped }: { bind: Binder; grouped: boolean }): VNode {
  const subject = bind("subject");
  return (
    <div class="stack">
      <div class="fields">
        <SelectField label="Clicks on" options={subjects} {...subject} />
        {subject.value === "tag" && <TextField label="Tag" required {...bind("tag")} />}
        {subject.value === "link" && (
          <>
            <DomainField {...bind("domain")} />
            <TextField
              label="Code or short URL"
              required
              autocapitalize="none"
              spellcheck={false}
              {...bind("code")}
            />
          </>
        )}
        {grouped && <SelectField label="One row for each" options={groupings} {...bind("by")} />}
      </div>
      <div class="fields">
        <TextField
          label="First day"
          type="date"
          hint={grouped ? defaultRange(bind("by").value) : "If empty, from the oldest click that is kept."}
          {...bind("from")}
        />
        <TextField label="Last day" type="date" hint="If empty, until now." {...bind("to")} />
        <TimeZoneField hint="For these days, and the times in the file." {...bind("time_zone")} />
      </div>
    </div>
  );
}
