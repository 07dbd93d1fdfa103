import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { TakeDownDocument, TakeDownReviewGroupDocument } from "../api/operations";
import { useMutation } from "../api/useMutation";
import { Button } from "../kit/Button";
import { plural } from "../kit/format";
import { FormDialog } from "../kit/FormDialog";
import { Notice } from "../kit/Notice";
import { Segmented } from "../kit/Segmented";
import { TextField } from "../kit/TextField";
import { toast } from "../kit/toast";

/** What can be taken down. The dialog offers each of the group, link, host and workspace that is given. */
interface Target {
  /** A group of the review queue. */
  group?: { workspaceId: string; host: string };
  linkId?: string;
  shortUrl?: string;
  host?: string;
  workspaceId?: string;
  workspaceName?: string;
}

const scopes = [
  { value: "group", label: "These links" },
  { value: "linkId", label: "Link" },
  { value: "host", label: "Host" },
  { value: "workspaceId", label: "Workspace" },
] as const;

type Scope = (typeof scopes)[number]["value"];

function summary(scope: Scope, blocked: number): string {
  const links = blocked > 0 ? `Taken down: ${plural(blocked, "link")} blocked.` : "No links were blocked.";
  if (scope === "host") return `${links} New links to the host are refused.`;
  return scope === "workspaceId" ? `${links} The workspace is suspended.` : links;
}

interface Props {
  target: Target;
  onDone: () => void;
}

export function TakedownButton({ label, ...props }: Props & { label: string }): JSX.Element {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button small onClick={() => setOpen(true)}>
        {label}
      </Button>
      {open && <TakedownDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}

export function TakedownDialog({ target, onDone, onClose }: Props & { onClose: () => void }): JSX.Element {
  const offered = scopes.filter(({ value }) => target[value] !== undefined);
  const [scope, setScope] = useState<Scope>(offered[0]?.value ?? "host");
  const [host, setHost] = useState(target.host ?? "");
  const [reason, setReason] = useState("");
  const ofSubject = useMutation(TakeDownDocument);
  const ofGroup = useMutation(TakeDownReviewGroupDocument);
  const { busy, problems } = scope === "group" ? ofGroup : ofSubject;

  const effects: Record<Scope, string> = {
    group: "Blocks each link that waits in this group, and no other link to its host.",
    linkId: `Blocks ${target.shortUrl ?? "the link"} under all its codes.`,
    host: "Blocks every workspace’s links to this host and its subdomains, and refuses new ones.",
    workspaceId: `Blocks every link of ${target.workspaceName ?? "the workspace"}, wherever it leads, and suspends the workspace.`,
  };

  async function submit(): Promise<void> {
    const outcome =
      scope === "group" && target.group
        ? await ofGroup.run({ ...target.group, reason })
        : await ofSubject.run({
            subject: { [scope]: scope === "host" ? host.trim() : target[scope] },
            reason,
          });
    if (!outcome) return;
    toast(summary(scope, outcome.blocked));
    onClose();
    onDone();
  }

  return (
    <FormDialog
      title="Take down"
      action="Take down"
      tone="danger"
      mutation={{ busy, problems }}
      onSubmit={submit}
      onClose={onClose}
      shown={scope === "host" ? ["reason", "subject"] : ["reason"]}
    >
      {offered.length > 1 && (
        <Segmented<Scope> label="What to take down" value={scope} onValue={setScope} options={offered} />
      )}
      <Notice tone="warn">
        <span class="wrap-anywhere">{effects[scope]}</span> You can undo it under Takedowns.
      </Notice>
      {scope === "host" && (
        <TextField
          label="Host"
          value={host}
          onValue={setHost}
          error={problems.at("subject")}
          placeholder="bad.example"
          autocapitalize="off"
          spellcheck={false}
        />
      )}
      <TextField
        label="Reason"
        value={reason}
        onValue={setReason}
        error={problems.at("reason")}
        hint={problems.at("reason") ? undefined : "The owners of the links can read this."}
      />
    </FormDialog>
  );
}
