import type { JSX } from "preact";
import { SpamClassifierDocument } from "../api/operations";
import { useQuery } from "../api/useQuery";
import { Card } from "../kit/Card";
import { formatAgo, formatCount, formatPercent } from "../kit/format";
import { Loaded } from "../kit/Loaded";
import { Notice } from "../kit/Notice";
import { Figures } from "./Figures";

export function Classifier(): JSX.Element {
  const state = useQuery(SpamClassifierDocument, {});
  return (
    <Card
      title="Spam classifier"
      description="It learns from this installation’s takedowns, lists and dismissals, and only ever sends links to review."
    >
      <Loaded query={state}>
        {({ spamClassifier: classifier }) =>
          classifier && (
            <div class="stack">
              <Notice
                tone={classifier.active ? "ok" : undefined}
                title={classifier.active ? "In use" : "Not in use"}
              >
                {classifier.shortfall}
              </Notice>
              <Figures
                figures={{
                  "Bad examples": formatCount(classifier.badExamples),
                  "Good examples": formatCount(classifier.goodExamples),
                  "Held out": formatCount(classifier.heldOut),
                  Precision: classifier.heldOut ? formatPercent(classifier.precision) : "–",
                  Recall: classifier.heldOut ? formatPercent(classifier.recall) : "–",
                }}
              />
              <p class="muted small">
                {classifier.trainedAt && `Last trained ${formatAgo(classifier.trainedAt)}. `}
                Precision is computed as if bad and good examples were equally many.
              </p>
            </div>
          )
        }
      </Loaded>
    </Card>
  );
}
