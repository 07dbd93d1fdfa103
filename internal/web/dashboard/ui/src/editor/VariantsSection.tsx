import { Plus, Split, Trash2, Trophy } from "lucide-preact";
import type { JSX } from "preact";
import { EditorVariantClicksDocument } from "../api/operations";
import { useQuery } from "../api/useQuery";
import { AddressField } from "../kit/AddressField";
import { Button } from "../kit/Button";
import { IconButton } from "../kit/IconButton";
import { TextField } from "../kit/TextField";
import { formatPercent, plural } from "../kit/format";
import { useViewer } from "../session/viewer";
import { GroupProblem, Section } from "./Section";
import { replaced, type VariantDraft, without } from "./draft";
import type { Editor } from "./useEditor";

const maxVariants = 10;

interface Props {
  editor: Editor;
  onPromote?: (variant: VariantDraft) => void;
}

export function VariantsSection({ editor, onPromote }: Props): JSX.Element {
  const { link, draft, saved, problems, readOnly } = editor;
  const { variants } = draft;
  const { can } = useViewer();
  const counted = link && saved.variants.length > 0 && can("READ_STATS");
  const slices = useQuery(EditorVariantClicksDocument, counted ? { id: link.id } : null).data?.link?.stats
    ?.variants;

  const weightOf = ({ weight }: VariantDraft): number => Math.max(Number(weight) || 0, 0);
  const total = variants.reduce((sum, variant) => sum + weightOf(variant), 0);
  const share = (variant: VariantDraft): string => formatPercent(total > 0 ? weightOf(variant) / total : 0);
  const isSaved = ({ id }: VariantDraft): boolean => saved.variants.some((other) => other.id === id);
  const set = (i: number, change: Partial<VariantDraft>): void =>
    editor.set({ variants: replaced(variants, i, change) });

  function add(): void {
    // A removed variant's name would hand its clicks to the new one.
    const taken = [...variants, ...saved.variants]
      .map(({ id }) => id)
      .concat(slices?.map(({ name }) => name) ?? []);
    const [first = "", second = ""] = Array.from("abcdefghijklmnopqrstuvwxyz").filter(
      (name) => !taken.some((id) => id.toLowerCase() === name),
    );
    const added =
      variants.length > 0
        ? [{ id: first, url: "", weight: "50" }]
        : [
            { id: first, url: draft.url, weight: "50" },
            { id: second, url: "", weight: "50" },
          ];
    editor.set({ variants: [...variants, ...added] });
  }

  return (
    <Section
      editor={editor}
      icon={Split}
      title="A/B test"
      fields={["variants"]}
      summary={[variants.length > 0 && plural(variants.length, "variant"), variants.map(share).join(" / ")]}
    >
      <p class="muted small">
        Share visitors among 2 to 10 destinations, by weight. A visitor keeps getting the same one, and a
        weight of 0 pauses a variant.
      </p>
      <GroupProblem editor={editor} path="variants" />
      {variants.map((variant, i) => (
        <div key={i} class="editor-item stack" role="group" aria-label={`Variant ${i + 1}`}>
          <div class="editor-variant pairs">
            <AddressField
              label="Address"
              value={variant.url}
              onValue={(url) => set(i, { url })}
              error={problems.at(`variants.${i}.url`)}
            />
            <TextField
              label="Name"
              autocomplete="off"
              value={variant.id}
              onValue={(id) => set(i, { id })}
              error={problems.at(`variants.${i}.id`)}
            />
            <TextField
              label="Weight"
              inputMode="numeric"
              value={variant.weight}
              onValue={(weight) => set(i, { weight })}
              error={problems.at(`variants.${i}.weight`)}
            />
          </div>
          <div class="spread">
            <span class="muted small">
              {share(variant)} of visitors
              {slices &&
                isSaved(variant) &&
                ` · ${plural(slices.find(({ name }) => name === variant.id)?.clicks ?? 0, "click")} so far`}
            </span>
            {!readOnly && (
              <div class="editor-item-buttons">
                {onPromote && isSaved(variant) && (
                  <Button small icon={Trophy} disabled={editor.dirty} onClick={() => onPromote(variant)}>
                    Promote
                  </Button>
                )}
                <IconButton
                  icon={Trash2}
                  label={`Remove variant ${i + 1}`}
                  onClick={() => editor.rearrange({ variants: without(variants, i) })}
                />
              </div>
            )}
          </div>
        </div>
      ))}
      {editor.dirty && variants.some(isSaved) && (
        <p class="muted small">Save or discard your changes before you promote a winner.</p>
      )}
      {!readOnly && variants.length < maxVariants && (
        <div>
          <Button small icon={Plus} onClick={add}>
            {variants.length > 0 ? "Add a variant" : "Start a test"}
          </Button>
        </div>
      )}
    </Section>
  );
}
