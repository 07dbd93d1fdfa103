import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { formatCompact } from "../kit/format";
import type { Point } from "./buckets";
import { clicks, type Metric } from "./metric";

export interface Cursor {
  index: number;
  left: number;
  /** It is in the right half, so a readout fits on its left. */
  flipped: boolean;
}

interface ChartEvents {
  label: (index: number) => string;
  onCursor: (cursor: Cursor | undefined) => void;
}

const wholeSteps = Array.from({ length: 12 }, (_, power) =>
  [1, 2, 5].map((step) => step * 10 ** power),
).flat();
const bucketSteps = [1, 2, 3, 4, 6, 7, 10, 12, 14, 21, 30, 60, 120, 240, 600];

/**
 * Buckets are plotted by index and not by time, since the server has already applied the time zone.
 * Each figure has two series: the finished buckets, and a dashed stretch to the one that is still filling.
 * The earlier period is one more line, whose buckets pair up with these in order.
 */
export function chartData(
  points: Point[],
  before: Point[],
  metric: Metric,
  begun: number,
  lastIsOpen: boolean,
): uPlot.AlignedData {
  const finished = lastIsOpen ? begun - 1 : begun;
  const visitors = (point: Point): number | null =>
    metric === clicks ? (point.uniqueVisitors ?? null) : null;
  const lines = [visitors, metric.of].flatMap((figure) => [
    points.map((point, index) => (index < finished ? figure(point) : null)),
    points.map((point, index) =>
      lastIsOpen && index >= finished - 1 && index < begun ? figure(point) : null,
    ),
  ]);
  const earlier = points.map((_, index) => (before[index] ? metric.of(before[index]) : null));
  return [points.map((_, index) => index), earlier, ...lines];
}

// A canvas cannot use CSS variables, so a temporary element resolves the colour.
function colour(host: HTMLElement, variable: string, percent = 100): string {
  const probe = host.appendChild(document.createElement("span"));
  probe.style.color = `color-mix(in srgb, var(${variable}) ${String(percent)}%, transparent)`;
  const resolved = getComputedStyle(probe).color;
  probe.remove();
  return resolved;
}

function seriesPair(stroke: string, width: number, fill?: uPlot.Series.Fill): uPlot.Series[] {
  // A lone value makes no line, so it gets a dot.
  const show = (plot: uPlot, series: number): boolean =>
    Array.from(plot.data[series] ?? []).filter((value) => value !== null).length === 1;
  const series = { stroke, width, fill, points: { show, size: 6, fill: stroke } };
  return [series, { ...series, dash: [4 * devicePixelRatio, 4 * devicePixelRatio] }];
}

/** Draws an empty chart that fills `host`, in the colours of the current theme. */
export function createChart(host: HTMLElement, events: ChartEvents): uPlot {
  const [top, bottom] = [colour(host, "--accent", 26), colour(host, "--accent", 2)];
  function fade({ ctx, bbox }: uPlot): CanvasGradient {
    const gradient = ctx.createLinearGradient(0, bbox.top, 0, bbox.top + bbox.height);
    gradient.addColorStop(0, top);
    gradient.addColorStop(1, bottom);
    return gradient;
  }
  function reportCursor(plot: uPlot): void {
    const index = plot.cursor.idx;
    if (index === null || index === undefined) {
      events.onCursor(undefined);
      return;
    }
    const left = plot.over.offsetLeft + plot.valToPos(index, "x");
    events.onCursor({ index, left, flipped: left > plot.width / 2 });
  }

  const axis = {
    stroke: colour(host, "--muted"),
    font: `12px ${getComputedStyle(host).fontFamily}`,
    ticks: { show: false },
  };
  const options: uPlot.Options = {
    width: host.clientWidth,
    height: host.clientHeight,
    padding: [12, 32, 0, 0],
    legend: { show: false },
    cursor: { x: false, y: false, drag: { x: false, y: false }, points: { size: 9 } },
    scales: {
      x: { time: false, range: (_, min, max) => (min < max ? [min, max] : [-1, 1]) },
      y: { range: (_, min, max) => [Math.min(min * 1.1, 0), Math.max(max * 1.1, 4)] },
    },
    axes: [
      {
        ...axis,
        size: 32,
        gap: 10,
        space: 76,
        incrs: bucketSteps,
        grid: { show: false },
        values: (_, ticks) => ticks.map(events.label),
      },
      {
        ...axis,
        size: 46,
        gap: 8,
        space: 44,
        incrs: wholeSteps,
        grid: { stroke: colour(host, "--border", 70), width: 1 },
        values: (_, ticks) => ticks.map((tick) => formatCompact(tick)),
      },
    ],
    series: [
      {},
      ...seriesPair(colour(host, "--muted", 70), 1.5).slice(0, 1),
      ...seriesPair(colour(host, "--accent", 45), 1.5),
      ...seriesPair(colour(host, "--accent"), 2, fade),
    ],
    hooks: { setCursor: [reportCursor] },
  };
  return new uPlot(options, [[], [], [], [], [], []], host);
}
