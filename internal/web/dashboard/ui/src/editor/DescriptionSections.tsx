import { Braces, Image } from "lucide-preact";
import type { JSX } from "preact";
import { AddressField } from "../kit/AddressField";
import { TextArea } from "../kit/TextArea";
import { TextField } from "../kit/TextField";
import { GroupProblem, Section } from "./Section";
import type { Editor } from "./useEditor";

export function CardSection({ editor }: { editor: Editor }): JSX.Element {
  const { title, description, imageUrl } = editor.draft.card;
  return (
    <Section
      editor={editor}
      icon={Image}
      title="Social card"
      fields={["card"]}
      summary={[title || description, imageUrl && "Image"]}
    >
      <p class="muted small">
        What chat apps and social sites show for this link, in place of the destination's own preview.
      </p>
      <GroupProblem editor={editor} path="card" />
      <TextField label="Card title" {...editor.part("card", "title")} />
      <TextField label="Card description" {...editor.part("card", "description")} />
      <AddressField label="Image address" {...editor.part("card", "imageUrl")} />
    </Section>
  );
}

export function ReferenceSection({ editor }: { editor: Editor }): JSX.Element {
  const { externalId, metadata } = editor.draft;
  return (
    <Section
      editor={editor}
      icon={Braces}
      title="Your own data"
      fields={["externalId", "metadata"]}
      summary={[externalId, metadata.trim() && "Metadata"]}
    >
      <TextField
        label="External ID"
        {...editor.text("externalId")}
        autocomplete="off"
        hint="Your reference for this link in another system."
      />

      <TextArea
        label="Metadata"
        {...editor.text("metadata")}
        rows={5}
        spellcheck={false}
        hint="Any JSON, up to 4 KB. Visitors never see it."
      />
    </Section>
  );
}
