import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type uPlot from "uplot";
import type { Interval } from "../api/operations";
import { formatCount } from "../kit/format";
import { useTheme } from "../kit/theme";
import { zoneName } from "../kit/zone";
import { begun, bucketLabel, isOpen, tickLabel, visitorsLabel, type Point } from "./buckets";
import { chartData, createChart, type Cursor } from "./chart";
import { clicks, type Metric } from "./metric";
import { TimelineTable } from "./TimelineTable";

interface Props {
  points: Point[];
  /** The earlier period's. */
  before: Point[] | undefined;
  metric: Metric;
  interval: Interval;
  zone: string;
  asOf: string;
}

export function Timeline({ points, before, metric, interval, zone, asOf }: Props): VNode {
  const theme = useTheme();
  const host = useRef<HTMLDivElement>(null);
  const chart = useRef<uPlot | null>(null);
  const ticks = useRef<string[]>([]);
  const [cursor, setCursor] = useState<Cursor>();
  const past = points.slice(0, begun(points, asOf));
  const last = past.at(-1);
  const open = last !== undefined && isOpen(last, interval, zone, asOf);

  useLayoutEffect(() => {
    const element = host.current;
    if (!element) return;
    const plot = createChart(element, { label: (index) => ticks.current[index] ?? "", onCursor: setCursor });
    chart.current = plot;
    const observer = new ResizeObserver(() => {
      if (element.clientWidth > 0) plot.setSize({ width: element.clientWidth, height: element.clientHeight });
    });
    observer.observe(element);
    return (): void => {
      observer.disconnect();
      plot.destroy();
    };
  }, [theme]);

  useLayoutEffect(() => {
    ticks.current = points.map((point) => tickLabel(point.start, interval, zone));
    chart.current?.setData(chartData(points, before ?? [], metric, past.length, open));
  }, [theme, points, before, metric, interval, zone, past.length, open]);

  function moveTo(index: number | undefined): void {
    const plot = chart.current;
    plot?.setCursor(
      index === undefined ? { left: -10, top: -10 } : { left: plot.valToPos(index, "x"), top: 0 },
    );
  }

  function step(event: KeyboardEvent): void {
    const at = cursor?.index ?? past.length;
    const targets: Record<string, number | undefined> = {
      ArrowLeft: at - 1,
      ArrowRight: at + 1,
      Home: 0,
      End: past.length,
    };
    const target = targets[event.key];
    if (target === undefined) return;
    event.preventDefault();
    moveTo(Math.max(0, Math.min(target, past.length - 1)));
  }

  const title = `${metric.label} by ${interval.toLowerCase()}`;
  const pointed = cursor && past[cursor.index];
  const pointedBefore = cursor && before?.[cursor.index];
  return (
    <div class="analytics-timeline">
      <div
        class="analytics-chart"
        role="img"
        aria-label={`Chart: ${title}. The table that follows has its figures.`}
        tabIndex={0}
        onKeyDown={step}
        onBlur={() => {
          moveTo(undefined);
        }}
      >
        <div class="analytics-plot" ref={host} />
        {pointed && (
          <div
            class="analytics-readout"
            data-flipped={cursor.flipped}
            style={{ left: `${String(cursor.left)}px` }}
          >
            <strong>
              {bucketLabel(pointed.start, interval, zone)}
              {open && pointed === last && ", so far"}
            </strong>
            <span data-series="main">
              {metric.label} <b>{metric.format(metric.of(pointed))}</b>
            </span>
            {pointedBefore && (
              <span data-series="before">
                {bucketLabel(pointedBefore.start, interval, zone)}{" "}
                <b>{metric.format(metric.of(pointedBefore))}</b>
              </span>
            )}
            {metric === clicks && typeof pointed.uniqueVisitors === "number" && (
              <span data-series="visitors">
                {visitorsLabel(interval)} <b>{formatCount(pointed.uniqueVisitors)}</b>
              </span>
            )}
          </div>
        )}
      </div>
      <TimelineTable
        title={title}
        points={past}
        before={before}
        metric={metric}
        interval={interval}
        zone={zone}
      />
      <p class="analytics-footnote">
        {title}, in {zoneName(zone)} time
      </p>
    </div>
  );
}
