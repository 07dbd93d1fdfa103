import type { VNode } from "preact";
import { useState } from "preact/hooks";
import {
  DomainAnswerSettingsDocument,
  SaveDomainAnswersDocument,
  type DomainAnswersFragment,
} from "../api/operations";
import { useMutation } from "../api/useMutation";
import { useQuery } from "../api/useQuery";
import { Button } from "../kit/Button";
import { Dialog } from "../kit/Dialog";
import { Form } from "../kit/Form";
import { Loaded } from "../kit/Loaded";
import { Notice } from "../kit/Notice";
import { TextArea } from "../kit/TextArea";
import { TextField } from "../kit/TextField";
import { toast } from "../kit/toast";
import type { Binding } from "../kit/useFields";
import "./settings.css";

interface Props {
  id: string;
  host: string;
  onSaved: () => void;
  onClose: () => void;
}

/** Edits a domain's root redirect, not-found redirect and app files. */
export function DomainDialog({ id, host, onSaved, onClose }: Props): VNode {
  const query = useQuery(DomainAnswerSettingsDocument, { id });
  return (
    <Dialog title={`Redirects and app files of ${host}`} onClose={onClose} wide>
      <Loaded query={query}>
        {({ domain }) =>
          domain ? (
            <AnswersForm domain={domain} onSaved={onSaved} onClose={onClose} />
          ) : (
            <Notice tone="warn">This domain has been removed.</Notice>
          )
        }
      </Loaded>
    </Dialog>
  );
}

const settings = ["rootUrl", "notFoundUrl", "appleAppSiteAssociation", "assetLinks"] as const;
type Setting = (typeof settings)[number];

function AnswersForm({
  domain,
  onSaved,
  onClose,
}: { domain: DomainAnswersFragment } & Pick<Props, "onSaved" | "onClose">): VNode {
  const [edits, setEdits] = useState<Partial<Record<Setting, string>>>({});
  const update = useMutation(SaveDomainAnswersDocument);

  function bind(setting: Setting): Binding<string> {
    return {
      value: edits[setting] ?? domain[setting] ?? "",
      onValue: (value): void => setEdits({ ...edits, [setting]: value }),
      error: update.problems.at(setting),
    };
  }

  async function save(): Promise<void> {
    const input = Object.fromEntries(
      Object.entries(edits).map(([setting, text]) => [setting, text.trim() ? text : null]),
    );
    if (!(await update.run({ id: domain.id, input }))) return;
    toast("Domain saved");
    onSaved();
    onClose();
  }

  return (
    <Form onSubmit={save} problems={update.problems} shown={[...settings]}>
      <TextField
        label="Root redirect"
        inputMode="url"
        placeholder="https://example.com"
        hint="Where the host leads without a code."
        {...bind("rootUrl")}
      />
      <TextField
        label="Not-found redirect"
        inputMode="url"
        placeholder="https://example.com/not-found"
        hint="Where an unknown code leads. If empty, it answers 404."
        {...bind("notFoundUrl")}
      />

      <TextArea
        label="iOS app file"
        rows={4}
        spellcheck={false}
        hint="A JSON object, served at /.well-known/apple-app-site-association."
        {...bind("appleAppSiteAssociation")}
      />
      <TextArea
        label="Android app file"
        rows={4}
        spellcheck={false}
        hint="A JSON array, served at /.well-known/assetlinks.json."
        {...bind("assetLinks")}
      />

      <div class="actions">
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" tone="primary" busy={update.busy}>
          Save
        </Button>
      </div>
    </Form>
  );
}
