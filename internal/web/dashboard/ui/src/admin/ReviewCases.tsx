import type { JSX } from "preact";
import {
  DismissReviewDocument,
  ReviewCasesDocument,
  type ReviewCaseRowFragment,
  type ReviewGroupRowFragment,
  type SpamSignal,
} from "../api/operations";
import { useAction } from "../api/useAction";
import { usePages } from "../api/usePages";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { ButtonLink } from "../kit/ButtonLink";
import { bareUrl, plural, sentence } from "../kit/format";
import { href } from "../kit/navigation";
import { Paged } from "../kit/Paged";
import { Time } from "../kit/Time";
import { toast } from "../kit/toast";
import { Reports } from "./Reports";
import { TakedownButton } from "./TakedownDialog";
import "./admin.css";

const signalNames: Partial<Record<SpamSignal, string>> = {
  ADDRESS_HOST: "IP address as host",
  LOOK_ALIKE: "Look-alike letters",
  SHORTENER: "Another shortener",
  BURST: "Burst of new links",
  CLASSIFIER: "Resembles blocked URLs",
};

interface Props {
  group: ReviewGroupRowFragment;
  onChange: () => void;
}

export function ReviewCases({ group, onChange }: Props): JSX.Element {
  const cases = usePages(
    ReviewCasesDocument,
    { workspaceId: group.workspaceId, host: group.host },
    (result) => result.reviewQueue,
  );

  function decided(): void {
    cases.reload();
    onChange();
  }

  return (
    <div class="admin-cases">
      <Paged pages={cases} empty={<p class="muted">These links have been decided.</p>}>
        {(nodes) => (
          <ul class="admin-items">
            {nodes.map((reviewCase) => (
              <ReviewCase key={reviewCase.linkId} reviewCase={reviewCase} onChange={decided} />
            ))}
          </ul>
        )}
      </Paged>
    </div>
  );
}

// URLs are shown as text and not as links, so that a stray click opens no harmful page.
function ReviewCase({
  reviewCase,
  onChange,
}: {
  reviewCase: ReviewCaseRowFragment;
  onChange: () => void;
}): JSX.Element {
  const dismiss = useAction(DismissReviewDocument);
  const { linkId } = reviewCase;

  async function dismissCase(): Promise<void> {
    if (!(await dismiss.run({ linkId }))) return;
    toast("Dismissed. The link keeps working.");
    onChange();
  }

  return (
    <li>
      <div class="spread">
        <span class="admin-name wrap-anywhere">{bareUrl(reviewCase.shortUrl)}</span>
        <div class="row">
          <ButtonLink small tone="quiet" href={href("/admin/review", { view: "inspect", id: linkId })}>
            Inspect
          </ButtonLink>
          <Button small busy={dismiss.busy} onClick={() => void dismissCase()}>
            Dismiss
          </Button>
          <TakedownButton label="Take down" target={reviewCase} onDone={onChange} />
        </div>
      </div>
      <p class="admin-quote mono">{reviewCase.url}</p>
      {reviewCase.formerUrl && reviewCase.formerUrl !== reviewCase.url && (
        <p class="muted small wrap-anywhere">
          Edited since it was queued, when it led to {reviewCase.formerUrl}
        </p>
      )}
      <div class="row">
        {reviewCase.reports > 0 && <Badge tone="danger">{plural(reviewCase.reports, "report")}</Badge>}
        {reviewCase.signals.map((signal) => (
          <Badge key={signal} tone="warn">
            {signalNames[signal] ?? sentence(signal)}
          </Badge>
        ))}
        <span class="muted small">
          Queued <Time at={reviewCase.queuedAt} ago />
          {reviewCase.score > 0 && `, with a score of ${reviewCase.score.toFixed(2)}`}
        </span>
      </div>
      {reviewCase.reports > 0 && <Reports linkId={linkId} url={reviewCase.url} />}
    </li>
  );
}
