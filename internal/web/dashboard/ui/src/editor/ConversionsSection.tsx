import { Target } from "lucide-preact";
import type { JSX } from "preact";
import { Checkbox } from "../kit/Checkbox";
import { Section } from "./Section";
import type { Editor } from "./useEditor";

export const trackingHint =
  "Adds a click id to the destination, as hl_click. Your server sends it back with each sign-up or sale, using a key that may record conversions.";

export function ConversionsSection({ editor }: { editor: Editor }): JSX.Element {
  return (
    <Section
      editor={editor}
      icon={Target}
      title="Conversions"
      fields={["trackConversions"]}
      summary={[editor.draft.trackConversions && "Tracked"]}
    >
      <Checkbox label="Track conversions" {...editor.flag("trackConversions")} hint={trackingHint} />
    </Section>
  );
}
