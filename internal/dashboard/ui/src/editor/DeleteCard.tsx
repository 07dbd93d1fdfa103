import { Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { EditorDeleteLinkDocument, type LinkSettingsFragment } from "../api/operations";
import { useAction } from "../api/useAction";
import { Button } from "../kit/Button";
import { Card } from "../kit/Card";
import { confirm } from "../kit/confirm";
import { shortName } from "../kit/format";
import { useNavigate } from "../kit/navigation";
import { toast } from "../kit/toast";

export function DeleteCard({ link }: { link: LinkSettingsFragment }): JSX.Element {
  const navigate = useNavigate();
  const deletion = useAction(EditorDeleteLinkDocument);

  async function remove(): Promise<void> {
    const agreed = await confirm({
      title: "Delete this link?",
      body: `${shortName(link)} stops working for good, its history and statistics go, and its code can never be used again.`,
      action: "Delete link",
      danger: true,
    });
    if (!agreed || !(await deletion.run({ id: link.id }))) return;
    toast("Link deleted");
    navigate("/");
  }

  return (
    <Card title="Delete" description="This cannot be undone. To pause the link, disable it instead.">
      <div>
        <Button icon={Trash2} busy={deletion.busy} onClick={() => void remove()}>
          Delete link
        </Button>
      </div>
    </Card>
  );
}
