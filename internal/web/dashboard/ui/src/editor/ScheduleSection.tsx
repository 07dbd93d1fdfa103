import { CalendarClock } from "lucide-preact";
import type { JSX } from "preact";
import { Checkbox } from "../kit/Checkbox";
import { TextField } from "../kit/TextField";
import { formatCount, plural } from "../kit/format";
import { Section } from "./Section";
import { TimeField, zoneNote } from "./TimeField";
import type { Editor } from "./useEditor";
import { timePhrase } from "./wording";

export function ScheduleSection({ editor }: { editor: Editor }): JSX.Element {
  const { link, draft } = editor;
  const cap = Number(draft.maxClicks);
  const spent = link?.spentClicks ?? 0;
  const counted = draft.resetSpentClicks ? 0 : spent;
  return (
    <Section
      editor={editor}
      icon={CalendarClock}
      title="Schedule and cap"
      fields={["startsAt", "expiresAt", "maxClicks", "resetSpentClicks"]}
      summary={[
        timePhrase("Starts", draft.startsAt),
        timePhrase("Expires", draft.expiresAt) || (draft.neverExpires && "Never expires"),
        cap > 0 && `Up to ${plural(cap, "click")}`,
        spent > 0 && `${formatCount(spent)} spent`,
      ]}
    >
      <p class="muted small">{zoneNote}</p>
      <div class="fields">
        <TimeField label="Starts" {...editor.text("startsAt")} />
        <TimeField label="Expires" {...editor.text("expiresAt")} />
      </div>
      {!link && !draft.expiresAt && (
        <Checkbox
          label="Never expire"
          {...editor.flag("neverExpires")}
          hint="Overrides the default lifetime, if this installation has one."
        />
      )}
      <TextField
        label="Click cap"
        {...editor.text("maxClicks")}
        inputMode="numeric"
        autocomplete="off"
        hint={
          link && cap > 0
            ? `${formatCount(counted)} spent, ${formatCount(Math.max(cap - counted, 0))} left. Spent clicks still count if you change the cap.`
            : "The link ends after this many clicks."
        }
      />
      {spent > 0 && !editor.readOnly && (
        <Checkbox
          label={`Reset the ${plural(spent, "spent click")} to 0`}
          {...editor.flag("resetSpentClicks")}
        />
      )}
    </Section>
  );
}
