import type { ComponentChildren, JSX } from "preact";
import { Button } from "../kit/Button";
import { Form } from "../kit/Form";
import { Basics } from "./Basics";
import { FurtherCodesSection, GeneratedCodeSection } from "./CodeSections";
import { ConversionsSection } from "./ConversionsSection";
import { CardSection, ReferenceSection } from "./DescriptionSections";
import { FallbackSection } from "./Fallback";
import { ScheduleSection } from "./ScheduleSection";
import { PasswordSection } from "./PasswordSection";
import { DeepLinksSection, RedirectSection } from "./RedirectSections";
import { RulesSection } from "./RulesSection";
import { UtmSection } from "./UtmSection";
import { VariantsSection } from "./VariantsSection";
import type { VariantDraft } from "./draft";
import type { Editor } from "./useEditor";
import { useLeaveGuard } from "./useLeaveGuard";
import "./form.css";

interface Props {
  editor: Editor;
  onSave: () => Promise<void>;
  onPromote?: (variant: VariantDraft) => void;
  /** The submit button's text. */
  action: string;
  busy: boolean;
  /** Takes no input, since what was typed now could not be kept. */
  frozen?: boolean;
  /** What follows the submit button. */
  children: ComponentChildren;
}

export function LinkForm({ editor, onSave, onPromote, action, busy, frozen, children }: Props): JSX.Element {
  const { link } = editor;
  useLeaveGuard(editor.dirty);

  async function submit(): Promise<void> {
    if (editor.check()) await onSave();
  }

  return (
    <Form onSubmit={submit} problems={editor.problems} shown={Object.keys(editor.draft)}>
      <fieldset class="editor-group stack" disabled={frozen}>
        <Basics editor={editor} />
        <div class="panel">
          <UtmSection editor={editor} />
          <ConversionsSection editor={editor} />
          <ScheduleSection editor={editor} />
          <FallbackSection editor={editor} />
          <PasswordSection editor={editor} />
          <RulesSection editor={editor} />
          <DeepLinksSection editor={editor} />
          <VariantsSection editor={editor} onPromote={onPromote} />
          <CardSection editor={editor} />
          <RedirectSection editor={editor} />
          {link ? (
            <FurtherCodesSection editor={editor} codes={link.codes} />
          ) : (
            <GeneratedCodeSection editor={editor} />
          )}
          <ReferenceSection editor={editor} />
        </div>
      </fieldset>
      {!editor.readOnly && (
        <div class="editor-bar">
          {/* The browser's own check cannot point at a field in a closed section. */}
          <Button type="submit" tone="primary" busy={busy} formNoValidate>
            {action}
          </Button>
          {children}
        </div>
      )}
    </Form>
  );
}
