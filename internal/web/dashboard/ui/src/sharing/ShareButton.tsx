import { Share2 } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Subject } from "../analytics/subject";
import { SharedReportsDocument, ShareReportDocument, type ReportSubjectInput } from "../api/operations";
import { useMutation } from "../api/useMutation";
import { usePages } from "../api/usePages";
import { incompleteTime, TimeField } from "../editor/TimeField";
import { Checkbox } from "../kit/Checkbox";
import { Dialog } from "../kit/Dialog";
import { FormDialog } from "../kit/FormDialog";
import { IconButton } from "../kit/IconButton";
import { Secret } from "../kit/Secret";
import { TextField } from "../kit/TextField";
import { useFields } from "../kit/useFields";
import { useViewer } from "../session/viewer";
import { ReportTable } from "./ReportTable";

type Shareable = Exclude<Subject, { kind: "workspace" }>;

function inputOf(subject: Shareable): ReportSubjectInput {
  if (subject.kind === "tag") return { tag: subject.tag };
  return subject.kind === "link" ? { linkId: subject.id } : { bundleId: subject.id };
}

export function ShareButton({ subject }: { subject: Shareable }): VNode | null {
  const [open, setOpen] = useState(false);
  if (!useViewer().can("CHANGE_LINKS")) return null;
  return (
    <>
      <IconButton icon={Share2} label="Share a report" onClick={() => setOpen(true)} />
      {open && <ShareDialog subject={subject} onClose={() => setOpen(false)} />}
    </>
  );
}

function ShareDialog({ subject, onClose }: { subject: Shareable; onClose: () => void }): VNode {
  const share = useMutation(ShareReportDocument);
  const shared = usePages(
    SharedReportsDocument,
    { subject: inputOf(subject) },
    (result) => result.sharedReports,
  );
  // A link's title may give its destination away, so it is not offered as the name.
  const [values, bind] = useFields(
    { name: subject.kind === "tag" ? subject.tag : "", password: "", expiresAt: "" },
    share.problems,
  );
  const [showsRevenue, setShowsRevenue] = useState(false);
  const [showsDestinations, setShowsDestinations] = useState(false);
  const [url, setUrl] = useState<string | null>();
  const incomplete = values.expiresAt === incompleteTime;

  async function save(): Promise<void> {
    if (incomplete) return;
    const optional = { password: values.password || null, expiresAt: values.expiresAt || null };
    const made = await share.run({
      input: { subject: inputOf(subject), name: values.name, ...optional, showsRevenue, showsDestinations },
    });
    setUrl(made?.report?.url);
  }

  if (url) {
    return (
      <Dialog title="Report shared" onClose={onClose}>
        <Secret
          label="Address of the report"
          value={url}
          hint="You can copy it again, or revoke it, under Settings."
        />
      </Dialog>
    );
  }
  return (
    <FormDialog
      title="Share a report"
      action="Share"
      mutation={share}
      shown={Object.keys(values)}
      onSubmit={save}
      onClose={onClose}
    >
      <p class="muted">
        Whoever has its address sees the clicks and conversions of this {subject.kind}, for any range and with
        all UTM values. It works while you may share it.
      </p>
      <TextField label="Heading" required {...bind("name")} />
      <div class="fields">
        <TextField
          label="Password"
          type="password"
          autocomplete="new-password"
          hint="Optional"
          {...bind("password")}
        />
        <TimeField
          label="Expires"
          hint="Optional"
          {...bind("expiresAt")}
          {...(incomplete && { error: "Complete the date and time, or clear them." })}
        />
      </div>
      <Checkbox label="Show revenue" checked={showsRevenue} onValue={setShowsRevenue} />
      <Checkbox
        label="Show the links and their destinations"
        hint="Links with a password, a cap or a secret code are never listed."
        checked={showsDestinations}
        onValue={setShowsDestinations}
      />
      {shared.data && shared.data.length > 0 && <ReportTable pages={shared} empty={null} />}
    </FormDialog>
  );
}
