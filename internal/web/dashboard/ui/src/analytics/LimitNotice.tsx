import type { VNode } from "preact";
import type { ApiError } from "../api/client";
import type { AnalyticsFiguresFragment } from "../api/operations";
import { Button } from "../kit/Button";
import { formatList, sentence } from "../kit/format";
import { Notice } from "../kit/Notice";
import { filteredDimensions } from "./dimensions";
import type { View } from "./useView";

interface Props {
  limit: ApiError;
  /** The figures that loaded in spite of the limit. */
  figures: AnalyticsFiguresFragment | undefined;
  view: View;
}

/** The API's first sentence names the cause. The rest is advice for those who write queries. */
export function causeOf(limit: ApiError): string {
  return limit.message.replace(/\. .*/s, ".");
}

function loss(figures: AnalyticsFiguresFragment | undefined): string {
  if (!figures) return "No figures can be shown.";
  const parts = {
    visitors: figures.uniqueVisitors,
    conversions: figures.conversions,
    "the chart": figures.timeline,
    scans: figures.scans,
    breakdowns: figures.traffic,
  };
  const lost = Object.entries(parts).filter(([, value]) => value === undefined);
  return `${sentence(formatList(lost.map(([name]) => name)))} are left out.`;
}

export function LimitNotice({ limit, figures, view }: Props): VNode {
  const filtered = filteredDimensions(view.filter);
  const expired = limit.code === "PAST_RETENTION";
  // A shorter range does nothing for a tag with too many links.
  const advice = expired
    ? "Start the range later to see more."
    : /\blinks\.$/.test(causeOf(limit))
      ? ""
      : "Try a shorter range.";
  return (
    <Notice
      tone="warn"
      title={
        expired ? "This range goes back past the clicks that are kept" : "This is too much to count in full"
      }
    >
      <div class="spread">
        <span>
          {causeOf(limit)} {loss(figures)} {advice}
        </span>
        {filtered.length > 0 && (
          <Button
            small
            onClick={() => {
              view.clear(filtered);
            }}
          >
            Show without filters
          </Button>
        )}
      </div>
    </Notice>
  );
}
