import { Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { LinkSettingsFragment } from "../api/operations";
import { Button } from "../kit/Button";
import { Card } from "../kit/Card";
import { useNavigate } from "../kit/navigation";
import { deleteLinks } from "../links/bulk";
import { announceDeletion, announceRefusals, confirmDeletion } from "../trash/actions";

export function DeleteCard({ link }: { link: LinkSettingsFragment }): JSX.Element {
  const navigate = useNavigate();
  const [busy, setBusy] = useState(false);

  async function remove(): Promise<void> {
    if (!(await confirmDeletion([link]))) return;
    setBusy(true);
    const outcome = await deleteLinks([link]);
    setBusy(false);
    if (outcome.changed.size === 0) return announceRefusals(outcome, "Deleted");
    announceDeletion([link]);
    navigate("/");
  }

  return (
    <Card title="Delete" description="The link goes to the trash. To pause it, disable it instead.">
      <div>
        <Button icon={Trash2} busy={busy} onClick={() => void remove()}>
          Delete link
        </Button>
      </div>
    </Card>
  );
}
