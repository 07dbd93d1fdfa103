import type { VNode } from "preact";
import { formatPercent } from "../kit/format";

interface Props {
  now: number;
  before: number;
  format: (value: number) => string;
  /** More of it is neither good nor bad. */
  neutral?: boolean;
}

function words(now: number, before: number): string {
  if (now === before) return "0%";
  // A share of nothing, or of a loss, means nothing.
  if (before <= 0) return before === 0 && now > 0 ? "New" : now > before ? "Up" : "Down";
  const share = Math.abs(now / before - 1);
  return (now > before ? "+" : "−") + formatPercent(share < 0.1 ? share : Math.round(share * 100) / 100);
}

/** How a figure differs from the earlier period's. */
export function Change({ now, before, format, neutral }: Props): VNode {
  const was = `Was ${format(before)}`;
  return (
    <span class="analytics-change" data-sign={neutral ? 0 : Math.sign(now - before)} title={was}>
      {words(now, before)}
      <span class="visually-hidden"> ({was})</span>
    </span>
  );
}
