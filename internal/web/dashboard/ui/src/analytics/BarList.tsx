import type { LucideIcon } from "lucide-preact";
import type { VNode } from "preact";
import { formatCount, formatPercent } from "../kit/format";

/** A row leads somewhere with `href`, filters with `onSelect`, and otherwise only informs. */
export interface Bar {
  key: string;
  label: string;
  detail?: string;
  icon?: LucideIcon;
  clicks: number;
  share: number;
  href?: string;
  selected?: boolean;
  onSelect?: () => void;
}

function Row({ bar, most, onChosen }: { bar: Bar; most: number; onChosen?: () => void }): VNode {
  const { icon: Icon, onSelect } = bar;
  const content = (
    <>
      <span class="analytics-bar-name" title={bar.detail ? `${bar.label} (${bar.detail})` : bar.label}>
        <span class="analytics-bar-fill" style={{ width: `${String((100 * bar.clicks) / most)}%` }} />
        {Icon && <Icon size={15} aria-hidden="true" />}
        <span class="truncate">
          {bar.label} {bar.detail && <span class="analytics-bar-detail">{bar.detail}</span>}
        </span>
      </span>{" "}
      <span class="analytics-bar-clicks">{formatCount(bar.clicks)}</span>{" "}
      <span class="analytics-bar-share">{formatPercent(bar.share)}</span>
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

export function BarList({ bars, onChosen }: { bars: Bar[]; onChosen?: () => void }): VNode {
  const most = Math.max(1, ...bars.map((bar) => bar.clicks));
  return (
    <ol class="analytics-bars">
      {bars.map((bar) => (
        <li key={bar.key}>
          <Row bar={bar} most={most} onChosen={onChosen} />
        </li>
      ))}
    </ol>
  );
}
