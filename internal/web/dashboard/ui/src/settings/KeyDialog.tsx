import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { CreateApiKeyDocument, type Scope } from "../api/operations";
import { useMutation } from "../api/useMutation";
import { FormDialog } from "../kit/FormDialog";
import { SelectField } from "../kit/SelectField";
import { TextField } from "../kit/TextField";
import { useViewer } from "../session/viewer";
import { ChecklistField } from "./ChecklistField";
import { scopeChoices } from "./scopes";
import { SecretDialog } from "./SecretDialog";

const dayMs = 24 * 60 * 60 * 1000;

const lifetimes = [
  { value: "never", label: "Never" },
  { value: "7", label: "In 7 days" },
  { value: "30", label: "In 30 days" },
  { value: "90", label: "In 90 days" },
  { value: "365", label: "In a year" },
  { value: "date", label: "On a date…" },
];

function expiryOf(lifetime: string, lastDay: string): string | null {
  if (lifetime === "never") return null;
  const at =
    lifetime === "date" ? new Date(`${lastDay}T23:59:59`) : new Date(Date.now() + Number(lifetime) * dayMs);
  // An invalid date is sent as typed, for the server to refuse. Null would make a key that never expires.
  return Number.isNaN(at.getTime()) ? lastDay : at.toISOString();
}

export function KeyDialog({ onCreated, onClose }: { onCreated: () => void; onClose: () => void }): VNode {
  const { can } = useViewer();
  const [name, setName] = useState("");
  const [scopes, setScopes] = useState<Scope[]>(["READ_LINKS", "CREATE_LINKS"]);
  const [lifetime, setLifetime] = useState("never");
  const [lastDay, setLastDay] = useState("");
  const [secret, setSecret] = useState<string>();
  const create = useMutation(CreateApiKeyDocument);
  const { problems } = create;

  async function save(): Promise<void> {
    const made = await create.run({ input: { name, scopes, expiresAt: expiryOf(lifetime, lastDay) } });
    if (!made?.secret) return;
    setSecret(made.secret);
    onCreated();
  }

  if (secret) {
    return (
      <SecretDialog title="Key created" label="API key" value={secret} onClose={onClose}>
        Send it with each request as <code>Authorization: Bearer …</code>
      </SecretDialog>
    );
  }
  const dated = lifetime === "date";
  return (
    <FormDialog
      title="Create an API key"
      action="Create key"
      mutation={create}
      shown={["name", "scopes", ...(dated ? ["expiresAt"] : [])]}
      onSubmit={save}
      onClose={onClose}
    >
      <TextField
        label="Name"
        placeholder="What will use it"
        required
        value={name}
        onValue={setName}
        error={problems.at("name")}
      />
      <ChecklistField
        label="Scopes"
        value={scopes}
        onValue={(chosen) => {
          setScopes(chosen);
          create.reset();
        }}
        options={scopeChoices.filter(({ value }) => can(value))}
        error={problems.at("scopes")}
      />
      <div class="fields">
        <SelectField label="Expires" value={lifetime} onValue={setLifetime} options={lifetimes} />
        {dated && (
          <TextField
            label="Last day"
            type="date"
            max="9999-01-01"
            required
            value={lastDay}
            onValue={setLastDay}
            error={problems.at("expiresAt")}
          />
        )}
      </div>
      <p class="muted small">
        The key is revoked if you leave the workspace, and loses scopes if your role is lowered.
      </p>
    </FormDialog>
  );
}
