import type { VNode } from "preact";
import { formatCompact, formatCount } from "../kit/format";
import type { Report } from "./report";
import { Timeline } from "./Timeline";
import "./overview.css";

interface TotalProps {
  label: string;
  value: number | undefined;
  hint: string;
  series?: "clicks" | "visitors";
}

function Total({ label, value, hint, series }: TotalProps): VNode {
  return (
    <div class="analytics-total" title={hint}>
      <dt data-series={series}>{label}</dt>
      {value === undefined ? (
        <dd class="analytics-absent">Not counted</dd>
      ) : (
        <dd title={formatCount(value)}>{value < 10_000_000 ? formatCount(value) : formatCompact(value)}</dd>
      )}
    </div>
  );
}

export function Overview({ report, importedClicks }: { report: Report; importedClicks: number }): VNode {
  const { figures, interval, zone } = report;
  return (
    <section class="card analytics-card" aria-label="Overview">
      <dl class="analytics-totals">
        <Total
          label="Clicks"
          value={figures.clicks}
          series="clicks"
          hint="Visits by people, QR scans included"
        />
        <Total
          label="Daily visitors, summed"
          value={figures.uniqueVisitors}
          series="visitors"
          hint="An estimate. Someone who returns on another UTC day counts again."
        />
        <Total label="QR scans" value={figures.scans} hint="The clicks that came through a QR code" />
        <Total
          label="Bots"
          value={figures.botClicks}
          hint="Crawlers, link previews and scripts. They are in no other figure."
        />
      </dl>
      {figures.timeline && (
        <Timeline points={figures.timeline} interval={interval} zone={zone} asOf={figures.asOf} />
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
