import { Route, Smartphone } from "lucide-preact";
import type { JSX } from "preact";
import type { RedirectType } from "../api/operations";
import { AddressField } from "../kit/AddressField";
import { Checkbox } from "../kit/Checkbox";
import { SelectField } from "../kit/SelectField";
import { GroupProblem, Section } from "./Section";
import type { Editor } from "./useEditor";
import { redirectNames } from "./wording";

const redirectHints: Record<RedirectType, string> = {
  FOUND: "The usual choice. Every visit is counted.",
  MOVED_PERMANENTLY: "A browser may reuse it for 90 seconds, and those visits are not counted.",
  TEMPORARY_REDIRECT: "Like 302, and a POST stays a POST.",
  PERMANENT_REDIRECT: "Like 301, and a POST stays a POST.",
};

export function RedirectSection({ editor }: { editor: Editor }): JSX.Element {
  const { draft } = editor;
  return (
    <Section
      editor={editor}
      icon={Route}
      title="Redirect"
      fields={["redirectType", "forwardQuery", "forwardPath"]}
      summary={[
        draft.redirectType !== "FOUND" && redirectNames[draft.redirectType],
        draft.forwardQuery && "Forwards the query",
        draft.forwardPath && "Forwards the path",
      ]}
      otherwise={redirectNames.FOUND}
    >
      <SelectField
        label="Redirect status"
        value={draft.redirectType}
        onValue={(redirectType) => editor.set({ redirectType })}
        options={(Object.keys(redirectNames) as RedirectType[]).map((value) => ({
          value,
          label: redirectNames[value],
        }))}
        hint={redirectHints[draft.redirectType]}
        error={editor.problems.at("redirectType")}
      />
      <Checkbox
        label="Forward the query"
        {...editor.flag("forwardQuery")}
        hint="Adds what follows the ? in the short link to the destination. Parameters that it already has win."
      />
      <Checkbox
        label="Forward the path"
        {...editor.flag("forwardPath")}
        hint="Adds what follows the code to the destination's path, so that /docs/a/b leads to its /a/b."
      />
    </Section>
  );
}

export function DeepLinksSection({ editor }: { editor: Editor }): JSX.Element {
  const { ios, android } = editor.draft.deepLinks;
  return (
    <Section
      editor={editor}
      icon={Smartphone}
      title="Deep links"
      fields={["deepLinks"]}
      summary={[ios && "iOS", android && "Android"]}
    >
      <p class="muted small">
        Send phones into an app, by a web address or the app's own scheme. Routing rules come first.
      </p>
      <GroupProblem editor={editor} path="deepLinks" />
      <div class="fields">
        <AddressField label="iOS" {...editor.part("deepLinks", "ios")} placeholder="shop://item/7" />
        <AddressField label="Android" {...editor.part("deepLinks", "android")} placeholder="shop://item/7" />
      </div>
      <AddressField
        label="Without the app"
        {...editor.part("deepLinks", "fallback")}
        hint="If this is empty, they are offered what other visitors get."
      />
    </Section>
  );
}
