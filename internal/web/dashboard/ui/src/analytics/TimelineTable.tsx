import type { VNode } from "preact";
import type { Interval } from "../api/operations";
import { formatCount } from "../kit/format";
import { bucketLabel, visitorsLabel, type Point } from "./buckets";
import { clicks, type Metric } from "./metric";

/** The chart's figures, for screen readers. */
export function TimelineTable({
  title,
  points,
  before,
  metric,
  interval,
  zone,
}: {
  title: string;
  points: Point[];
  before: Point[] | undefined;
  metric: Metric;
  interval: Interval;
  zone: string;
}): VNode {
  const visitors = metric === clicks && points.some((point) => typeof point.uniqueVisitors === "number");
  return (
    <div class="visually-hidden">
      <table>
        <caption>{title}</caption>
        <thead>
          <tr>
            <th scope="col">Period</th>
            <th scope="col">{metric.label}</th>
            {before && <th scope="col">Earlier period</th>}
            {visitors && <th scope="col">{visitorsLabel(interval)}</th>}
          </tr>
        </thead>
        <tbody>
          {points.map((point, index) => (
            <tr key={point.start}>
              <th scope="row">
                <time dateTime={point.start}>{bucketLabel(point.start, interval, zone)}</time>
              </th>
              <td>{metric.format(metric.of(point))}</td>
              {before && <td>{before[index] && metric.format(metric.of(before[index]))}</td>}
              {visitors && <td>{formatCount(point.uniqueVisitors ?? 0)}</td>}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
