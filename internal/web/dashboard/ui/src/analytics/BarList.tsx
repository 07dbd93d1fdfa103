import type { LucideIcon } from "lucide-preact";
import type { VNode } from "preact";
import { formatPercent } from "../kit/format";
import { Change } from "./Change";
import { clicks, formatRate, type Counts, type Metric } from "./metric";

/** A row leads somewhere with `href`, filters with `onSelect`, and otherwise only informs. */
export interface Bar extends Counts {
  key: string;
  label: string;
  detail?: string;
  icon?: LucideIcon;
  /** Its figures in the earlier period, if they are known. */
  before?: Counts;
  href?: string;
  selected?: boolean;
  onSelect?: () => void;
}

interface Props {
  metric: Metric;
  /** The clicks that each row's are a share of. */
  total: number;
  onChosen?: () => void;
}

function Row({
  bar,
  most,
  metric,
  total,
  compared,
  onChosen,
}: Props & { bar: Bar; most: number; compared: boolean }): VNode {
  const { icon: Icon, onSelect } = bar;
  const value = metric.of(bar);
  const content = (
    <>
      <span class="analytics-bar-name" title={bar.detail ? `${bar.label} (${bar.detail})` : bar.label}>
        {value > 0 && (
          <span class="analytics-bar-fill" style={{ width: `${String((100 * value) / most)}%` }} />
        )}
        {Icon && <Icon size={15} aria-hidden="true" />}
        <span class="truncate">
          {bar.label} {bar.detail && <span class="analytics-bar-detail">{bar.detail}</span>}
        </span>
      </span>{" "}
      <span class="analytics-bar-value">{metric.format(value)}</span>{" "}
      <span class="analytics-bar-share">
        {/* A ranking is read apart from the total, and may be a few clicks ahead of it. */}
        {metric === clicks
          ? formatPercent(Math.min(bar.clicks / Math.max(total, 1), 1))
          : formatRate(bar.conversionRate)}
      </span>{" "}
      {compared && (
        <span class="analytics-bar-share">
          {bar.before && <Change now={value} before={metric.of(bar.before)} format={metric.format} />}
        </span>
      )}
    </>
  );
  if (bar.href)
    return (
      <a class="analytics-bar" href={bar.href}>
        {content}
      </a>
    );
  if (!onSelect) return <div class="analytics-bar">{content}</div>;
  return (
    <button
      type="button"
      class="analytics-bar"
      aria-pressed={bar.selected}
      onClick={() => {
        onSelect();
        onChosen?.();
      }}
    >
      {content}
    </button>
  );
}

export function BarList({ bars, ...props }: Props & { bars: Bar[] }): VNode {
  const { metric } = props;
  const values = bars.map(metric.of);
  const compared = bars.some((bar) => bar.before);
  const widest = Math.max(6, ...values.map((value) => metric.format(value).length));
  return (
    <div class="analytics-bars" style={{ "--analytics-value": `${String(widest * 8.5)}px` }}>
      {bars.length > 0 && (
        <div class="analytics-bar analytics-bar-heads" aria-hidden="true">
          <span class="analytics-bar-value">{metric.label}</span>
          <span
            class="analytics-bar-share"
            title={metric === clicks ? "Share of all clicks" : "Conversions for each click"}
          >
            {metric === clicks ? "Share" : "Rate"}
          </span>
          {compared && <span class="analytics-bar-share">Change</span>}
        </div>
      )}
      <ol>
        {bars.map((bar) => (
          <li key={bar.key}>
            <Row bar={bar} most={Math.max(...values)} compared={compared} {...props} />
          </li>
        ))}
      </ol>
    </div>
  );
}
