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

/** What is known of the thing to take down. Each of its group, link, host and workspace is on offer. */
interface Suspect {
  /** A group of the review queue. */
  group?: { workspaceId: string; host: string };
  linkId?: string;
  shortUrl?: string;
  host?: string;
  workspaceId?: string;
  workspaceName?: string;
}

const reaches = [
  { value: "group", label: "These links" },
  { value: "linkId", label: "Link" },
  { value: "host", label: "Host" },
  { value: "workspaceId", label: "Workspace" },
] as const;

type Reach = (typeof reaches)[number]["value"];

function summary(reach: Reach, blocked: number): string {
  const links = blocked > 0 ? `Taken down: ${plural(blocked, "link")} blocked.` : "No links were blocked.";
  if (reach === "host") return `${links} New links to the host are refused.`;
  return reach === "workspaceId" ? `${links} The workspace is suspended.` : links;
}

interface Props {
  suspect: Suspect;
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

export function TakedownDialog({ suspect, onDone, onClose }: Props & { onClose: () => void }): JSX.Element {
  const offered = reaches.filter(({ value }) => suspect[value] !== undefined);
  const [reach, setReach] = useState<Reach>(offered[0]?.value ?? "host");
  const [host, setHost] = useState(suspect.host ?? "");
  const [reason, setReason] = useState("");
  const ofSubject = useMutation(TakeDownDocument);
  const ofGroup = useMutation(TakeDownReviewGroupDocument);
  const { busy, problems } = reach === "group" ? ofGroup : ofSubject;

  const effects: Record<Reach, string> = {
    group: "Blocks each link that waits in this group, and no other link to its host.",
    linkId: `Blocks ${suspect.shortUrl ?? "the link"} under all its codes.`,
    host: "Blocks every workspace’s links to this host and its subdomains, and refuses new ones.",
    workspaceId: `Blocks every link of ${suspect.workspaceName ?? "the workspace"}, wherever it leads, and suspends the workspace.`,
  };

  async function submit(): Promise<void> {
    const outcome =
      reach === "group" && suspect.group
        ? await ofGroup.run({ ...suspect.group, reason })
        : await ofSubject.run({
            subject: { [reach]: reach === "host" ? host.trim() : suspect[reach] },
            reason,
          });
    if (!outcome) return;
    toast(summary(reach, outcome.blocked));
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
      shown={reach === "host" ? ["reason", "subject"] : ["reason"]}
    >
      {offered.length > 1 && (
        <Segmented<Reach> label="What to take down" value={reach} onValue={setReach} options={offered} />
      )}
      <Notice tone="warn">
        <span class="wrap-anywhere">{effects[reach]}</span> You can undo it under Takedowns.
      </Notice>
      {reach === "host" && (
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
