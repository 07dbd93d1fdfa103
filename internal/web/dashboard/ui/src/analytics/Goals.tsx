import type { VNode } from "preact";
import type { AnalyticsFiguresFragment } from "../api/operations";
import { formatCount } from "../kit/format";
import { Table } from "../kit/Table";
import { formatRate, type Metric } from "./metric";
import type { View } from "./useView";

type Goal = NonNullable<AnalyticsFiguresFragment["goals"]>[number];

/** The conversions by name. Choosing one counts only that one in the other cards. */
export function Goals({
  goals,
  metrics: [, , ...revenue],
  view,
}: {
  goals: Goal[];
  metrics: Metric[];
  view: View;
}): VNode {
  const choice = ({ name }: Goal): VNode => (
    <button
      type="button"
      class="analytics-choice"
      aria-pressed={view.goal === name}
      onClick={() => view.setGoal(view.goal === name ? undefined : name)}
    >
      {name}
    </button>
  );
  return (
    <section class="card analytics-card" aria-label="Conversions by name">
      <header>
        <h2>Conversions by name</h2>
      </header>
      <Table
        label="Conversions by name"
        rows={goals}
        rowKey={({ name }) => name}
        columns={[
          { header: "Name", cell: choice },
          {
            header: "Count",
            numeric: true,
            cell: ({ conversions }) => (conversions ? formatCount(conversions) : "–"),
          },
          {
            header: "Rate",
            numeric: true,
            wide: revenue.length > 0,
            cell: ({ conversionRate }) => formatRate(conversionRate || null),
          },
          ...revenue.map((metric) => ({
            header: metric.label,
            numeric: true,
            cell: (goal: Goal) =>
              goal.revenue.length > 0 ? metric.format(metric.of({ ...goal, clicks: 0 })) : "–",
          })),
        ]}
      />
    </section>
  );
}
