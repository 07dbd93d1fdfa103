import type { VNode } from "preact";
import type { Interval } from "../api/operations";
import { formatCount } from "../kit/format";
import { bucketLabel, visitorsLabel, type Point } from "./buckets";

/** The chart's figures, for screen readers. */
export function TimelineTable({
  title,
  points,
  interval,
  zone,
}: {
  title: string;
  points: Point[];
  interval: Interval;
  zone: string;
}): VNode {
  const visitors = points.some((point) => typeof point.uniqueVisitors === "number");
  return (
    <div class="visually-hidden">
      <table>
        <caption>{title}</caption>
        <thead>
          <tr>
            <th scope="col">Period</th>
            <th scope="col">Clicks</th>
            {visitors && <th scope="col">{visitorsLabel(interval)}</th>}
          </tr>
        </thead>
        <tbody>
          {points.map((point) => (
            <tr key={point.start}>
              <th scope="row">
                <time dateTime={point.start}>{bucketLabel(point.start, interval, zone)}</time>
              </th>
              <td>{formatCount(point.clicks)}</td>
              {visitors && <td>{formatCount(point.uniqueVisitors ?? 0)}</td>}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
