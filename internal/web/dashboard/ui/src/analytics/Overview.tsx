import type { VNode } from "preact";
import type { AnalyticsFiguresFragment } from "../api/operations";
import { formatCompact, formatCount } from "../kit/format";
import { Segmented } from "../kit/Segmented";
import { rangeLabel } from "./buckets";
import { Change } from "./Change";
import { formatRate, type Metric } from "./metric";
import type { Report } from "./report";
import { Timeline } from "./Timeline";
import "./overview.css";

interface Total {
  label: string;
  hint: string;
  /** Undefined for a figure that was not counted. */
  of: (figures: AnalyticsFiguresFragment) => number | null | undefined;
  format?: (value: number) => string;
  /** Its line on the chart, by which it gets a dot. */
  series?: string;
  neutral?: boolean;
}

const formatTotal = (value: number): string =>
  value < 10_000_000 ? formatCount(value) : formatCompact(value);

const ofClicks: Total[] = [
  {
    label: "Clicks",
    hint: "Visits by people, QR scans included",
    of: (figures) => figures.clicks,
    series: "clicks",
  },
  {
    label: "Daily visitors, summed",
    hint: "An estimate. Someone who returns on another UTC day counts again.",
    of: (figures) => figures.uniqueVisitors,
    series: "visitors",
  },
  { label: "QR scans", hint: "The clicks that came through a QR code", of: (figures) => figures.scans },
  {
    label: "Bots",
    hint: "Crawlers, link previews and scripts. They are in no other figure.",
    of: (figures) => figures.botClicks,
    neutral: true,
  },
];

const ofConversions: Total[] = [
  {
    label: "Conversions",
    hint: "The sign-ups and sales that were made in this range. Refunds are not counted.",
    of: (figures) => figures.conversions,
    series: "conversions",
  },
  {
    label: "Conversion rate",
    hint: "Conversions for each click",
    of: (figures) => figures.conversionRate,
    format: formatRate,
  },
];

function totalsOf([, conversions, ...revenue]: Metric[]): Total[] {
  if (!conversions) return ofClicks;
  return [
    ...ofClicks,
    ...ofConversions,
    ...revenue.map((metric) => ({ ...metric, hint: "Sales less refunds", series: metric.key })),
  ];
}

function Figure({ total, report, metric }: { total: Total; report: Report; metric: Metric }): VNode {
  const { label, hint, of, format = formatTotal, series, neutral } = total;
  const [value, before] = [of(report.figures), report.before && of(report.before)];
  const drawn =
    series === metric.key ? "main" : series === "visitors" && metric.key === "clicks" ? series : undefined;
  return (
    <div class="analytics-total" title={hint}>
      <dt data-series={drawn}>{label}</dt>
      {value === undefined ? (
        <dd class="analytics-absent">Not counted</dd>
      ) : (
        <dd>
          <span title={total.format || value === null ? undefined : formatCount(value)}>
            {value === null ? "–" : format(value)}
          </span>{" "}
          {value !== null && typeof before === "number" && (
            <Change now={value} before={before} format={format} neutral={neutral} />
          )}
        </dd>
      )}
    </div>
  );
}

interface Props {
  report: Report;
  metrics: Metric[];
  metric: Metric;
  onMetric: (key: string) => void;
  importedClicks: number;
}

export function Overview({ report, metrics, metric, onMetric, importedClicks }: Props): VNode {
  const { figures, before, query } = report;
  return (
    <section class="card analytics-card" aria-label="Overview">
      <dl class="analytics-totals">
        {totalsOf(metrics).map((total) => (
          <Figure key={total.label} total={total} report={report} metric={metric} />
        ))}
      </dl>
      {(metrics.length > 1 || before) && (
        <div class="analytics-legend">
          {metrics.length > 1 && (
            <Segmented
              label="Chart and rank by"
              value={metric.key}
              onValue={onMetric}
              options={metrics.map(({ key, label }) => ({ value: key, label }))}
            />
          )}
          {before && <span data-series="before">Against {rangeLabel(before, query.zone)}</span>}
        </div>
      )}
      {figures.timeline && (
        <Timeline
          points={figures.timeline}
          before={before?.timeline}
          metric={metric}
          interval={query.period.interval}
          zone={query.zone}
          asOf={figures.asOf}
        />
      )}
      {importedClicks > 0 && (
        <p class="analytics-imported">
          Imported clicks: <strong>{formatCount(importedClicks)}</strong>. They have no dates or details, and
          are in no other figure.
        </p>
      )}
    </section>
  );
}
