import type { JSX } from "preact";
import { useState } from "preact/hooks";
import {
  EditorLinkDocument,
  type LinkSettingsFragment,
  type LinkVersionRowFragment,
  RestoreLinkVersionDocument,
} from "../api/operations";
import { useMutation } from "../api/useMutation";
import { useQuery } from "../api/useQuery";
import { Checkbox } from "../kit/Checkbox";
import { FormDialog } from "../kit/FormDialog";
import { Loaded } from "../kit/Loaded";
import { Notice } from "../kit/Notice";
import { TextField } from "../kit/TextField";
import { formatDateTime, formatList } from "../kit/format";
import { toast } from "../kit/toast";
import { ChangeList } from "./ChangeList";
import { changesBetween } from "./changes";
import { stricterThan } from "./restrictions";

interface Props {
  id: string;
  version: LinkVersionRowFragment;
  onRestored: () => void;
  onClose: () => void;
}

export function RestoreDialog({ id, version, onRestored, onClose }: Props): JSX.Element {
  // The link is read afresh, because the history on the page may be behind it.
  const query = useQuery(EditorLinkDocument, { id });
  const link = query.data?.link;
  const mutation = useMutation(RestoreLinkVersionDocument, query.reload);
  const [password, setPassword] = useState("");
  const [lifted, setLifted] = useState<string>();
  const { revision } = version;

  const stricter = link ? stricterThan(version.link, link) : [];
  const names = stricter.map(({ name }) => name);
  const needsPassword = version.link.hasPassword && link?.hasPassword === false;
  const liftable = formatList(needsPassword ? [...names, "the need for a password"] : names);
  // Consent covers only the restrictions that were named when it was given.
  const liftRestrictions = lifted === liftable;

  const restored = { ...version.link, spentClicks: link?.spentClicks ?? 0 };
  if (!liftRestrictions) Object.assign(restored, ...stricter.map(({ kept }) => kept));
  else if (needsPassword) restored.hasPassword = password !== "";

  async function restore(): Promise<void> {
    const given = (needsPassword && password) || null;
    // The revision makes the server refuse to lift a restriction that was added after the dialog opened.
    const expectedRevision = liftRestrictions ? (link?.revision ?? null) : null;
    if (!link || !(await mutation.run({ id, revision, password: given, liftRestrictions, expectedRevision })))
      return;
    toast(`Version ${revision} restored`);
    onRestored();
    onClose();
  }

  return (
    <FormDialog
      title={`Restore version ${revision}?`}
      action="Restore"
      mutation={{ ...mutation, busy: mutation.busy || query.loading }}
      shown={needsPassword ? ["password"] : []}
      wide
      onSubmit={restore}
      onClose={onClose}
    >
      <p class="muted">
        The link gets the code and settings that it had on {formatDateTime(version.at)}. Its clicks stay, and
        you can undo this here.
      </p>
      <Loaded query={query}>
        {() => (link ? <Preview link={link} restored={restored} /> : <p>The link has been deleted.</p>)}
      </Loaded>
      {names.length > 0 && !liftRestrictions && <p>The link keeps {formatList(names)}.</p>}
      {needsPassword && (
        <TextField
          label="Link password"
          type="password"
          autocomplete="new-password"
          required={!liftRestrictions}
          value={password}
          onValue={setPassword}
          hint="This version had a password, which the history does not hold. Give one for it."
          error={mutation.problems.at("password")}
        />
      )}
      {liftable && (
        <Checkbox
          label={`Lift ${liftable}`}
          checked={liftRestrictions}
          onValue={(on) => setLifted(on ? liftable : undefined)}
        />
      )}
    </FormDialog>
  );
}

function Preview({ link, restored }: Record<"link" | "restored", LinkSettingsFragment>): JSX.Element {
  const changes = changesBetween(link, restored);
  const expired = restored.expiresAt !== null && Date.parse(restored.expiresAt) <= Date.now();
  const usedUp = restored.maxClicks !== null && restored.maxClicks <= restored.spentClicks;
  return (
    <>
      {changes.length > 0 ? <ChangeList changes={changes} /> : <p>No setting would change.</p>}
      {expired && <Notice tone="warn">The expiry has passed, so the link will be expired.</Notice>}
      {usedUp && <Notice tone="warn">The cap is spent, so the link will be used up.</Notice>}
    </>
  );
}
