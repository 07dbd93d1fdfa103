import type { VNode } from "preact";
import type { AnalyticsFiguresFragment } from "../api/operations";
import { Badge } from "../kit/Badge";
import { formatCount, formatPercent } from "../kit/format";
import { Table } from "../kit/Table";
import type { View } from "./useView";

type Test = NonNullable<AnalyticsFiguresFragment["abTest"]>;
type Variant = Test["variants"][number];

interface Props {
  test: Test;
  destinationOf: (id: string) => string | undefined;
  view: View;
}

export function AbTest({ test: { verdict, winner, variants }, destinationOf, view }: Props): VNode {
  const highest = Math.max(...variants.map(({ high }) => high));
  const percent = (rate: number): string => `${String((100 * rate) / highest)}%`;
  const name = ({ id }: Variant): VNode => (
    <span class="wrap-anywhere" title={destinationOf(id)}>
      {id} {id === winner && <Badge tone="ok">Winner</Badge>}
    </span>
  );
  const interval = ({ low, rate, high }: Variant): VNode => (
    <div class="analytics-interval">
      <span>
        {formatPercent(low)} to {formatPercent(high)}
      </span>
      <div aria-hidden="true">
        <span style={{ left: percent(low), width: percent(high - low) }} />
        <b style={{ left: percent(rate) }} />
      </div>
    </div>
  );
  return (
    <section class="card analytics-card" aria-label="A/B test">
      <header>
        <h2>A/B test</h2>
      </header>
      <p>{verdict}</p>
      <Table
        label="Variants by conversion rate"
        rows={variants}
        rowKey={({ id }) => id}
        columns={[
          { header: "Variant", cell: name },
          { header: "Clicks", numeric: true, wide: true, cell: ({ clicks }) => formatCount(clicks) },
          { header: "Converted", numeric: true, wide: true, cell: ({ converted }) => formatCount(converted) },
          { header: "Rate", numeric: true, cell: ({ rate }) => formatPercent(rate) },
          { header: "95% interval", cell: interval },
        ]}
      />
      <p class="analytics-footnote">
        The share of this range’s clicks that led to {view.goal ? `“${view.goal}”` : "any conversion"}. The
        verdict is from a sequential test (mSPRT), so you may look as often as you like.
      </p>
    </section>
  );
}
