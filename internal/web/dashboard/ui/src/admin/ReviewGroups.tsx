import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { ChevronDown, ChevronRight, ShieldCheck } from "lucide-preact";
import {
  DismissReviewGroupDocument,
  ReviewGroupsDocument,
  type ReviewGroupRowFragment,
} from "../api/operations";
import { useAction } from "../api/useAction";
import { usePages } from "../api/usePages";
import { Button } from "../kit/Button";
import { Card } from "../kit/Card";
import { confirm } from "../kit/confirm";
import { Empty } from "../kit/Empty";
import { plural } from "../kit/format";
import { Paged } from "../kit/Paged";
import { Time } from "../kit/Time";
import { toast } from "../kit/toast";
import { ReviewCases } from "./ReviewCases";
import { TakedownButton } from "./TakedownDialog";
import "./admin.css";

const mostCounted = 10_000;

export function ReviewGroups(): JSX.Element {
  const groups = usePages(ReviewGroupsDocument, {}, (result) => result.reviewGroups);
  return (
    <Paged
      pages={groups}
      empty={
        <Card>
          <Empty icon={ShieldCheck} title="Nothing waits for review">
            Links that are reported or look like spam appear here, by workspace and destination.
          </Empty>
        </Card>
      }
    >
      {(nodes) => (
        <ul class="admin-groups">
          {nodes.map((group) => (
            <li key={`${group.workspaceId} ${group.host}`}>
              <ReviewGroup group={group} onChange={groups.reload} />
            </li>
          ))}
        </ul>
      )}
    </Paged>
  );
}

function ReviewGroup({
  group,
  onChange,
}: {
  group: ReviewGroupRowFragment;
  onChange: () => void;
}): JSX.Element {
  const [open, setOpen] = useState(false);
  const dismiss = useAction(DismissReviewGroupDocument);
  const { workspaceId, workspaceName, host } = group;
  const links = `${group.links >= mostCounted ? "At least " : ""}${plural(group.links, "link")}`;
  const Chevron = open ? ChevronDown : ChevronRight;

  async function askToDismiss(): Promise<void> {
    const body = `${links} from ${workspaceName} will leave the queue and keep working.`;
    if (!(await confirm({ title: `Dismiss the links to ${host}?`, body, action: "Dismiss" }))) return;
    const outcome = await dismiss.run({ workspaceId, host });
    if (!outcome) return;
    toast(`Dismissed ${plural(outcome.dismissed, "link")}`);
    onChange();
  }

  return (
    <Card>
      <div class="spread">
        <button type="button" class="admin-disclosure" aria-expanded={open} onClick={() => setOpen(!open)}>
          <Chevron size={16} aria-hidden="true" />
          <span class="wrap-anywhere">
            <span class="admin-name">{host}</span>
            <span class="muted small">
              {links} from {workspaceName}, latest <Time at={group.latestAt} ago />
            </span>
          </span>
        </button>
        <div class="row">
          <Button small busy={dismiss.busy} onClick={() => void askToDismiss()}>
            Dismiss all
          </Button>
          <TakedownButton
            label="Take down all"
            target={{ group: { workspaceId, host }, host, workspaceId, workspaceName }}
            onDone={onChange}
          />
        </div>
      </div>
      {open && <ReviewCases group={group} onChange={onChange} />}
    </Card>
  );
}
