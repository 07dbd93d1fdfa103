import { LifeBuoy } from "lucide-preact";
import type { JSX } from "preact";
import type { LinkFallbackFragment } from "../api/operations";
import { AddressField } from "../kit/AddressField";
import { Checkbox } from "../kit/Checkbox";
import { Notice } from "../kit/Notice";
import { bareUrl } from "../kit/format";
import { Section } from "./Section";
import type { Editor } from "./useEditor";

export function FallbackSection({ editor }: { editor: Editor }): JSX.Element {
  const { draft } = editor;
  return (
    <Section
      editor={editor}
      icon={LifeBuoy}
      title="Fallback"
      fields={["fallbackUrl", "fallbackWhenBroken"]}
      summary={[bareUrl(draft.fallbackUrl), draft.fallbackWhenBroken && "Also when broken"]}
    >
      <AddressField
        label="Fallback address"
        {...editor.text("fallbackUrl")}
        hint="Where visitors go while the link is expired, used up or disabled."
      />
      <Checkbox label="Also use it while the destination is broken" {...editor.flag("fallbackWhenBroken")} />
    </Section>
  );
}

/** Says whether the fallback is taking the visitors of a link whose destination is broken. */
export function BrokenNotice({ link }: { link: LinkFallbackFragment }): JSX.Element {
  return (
    <Notice tone="warn" title="The destination seems to be broken">
      It has failed several checks in a row.{" "}
      {link.fallbackUrl && link.fallbackWhenBroken
        ? "Visitors go to the fallback until it answers again."
        : "Visitors are still sent there: change it, or set a fallback."}
    </Notice>
  );
}
