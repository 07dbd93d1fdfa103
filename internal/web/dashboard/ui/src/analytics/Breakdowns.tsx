import {
  CircleHelp,
  Link2,
  Monitor,
  MousePointerClick,
  QrCode,
  Smartphone,
  Tablet,
  type LucideIcon,
} from "lucide-preact";
import type { VNode } from "preact";
import { Empty } from "../kit/Empty";
import { bareUrl } from "../kit/format";
import { BarCard } from "./BarCard";
import type { Bar } from "./BarList";
import { CountryMap } from "./CountryMap";
import { GeoCredit, MapCredit } from "./Credits";
import {
  dimensions,
  filteredDimensions,
  noVariant,
  other,
  sameName,
  sliceLabel,
  unknown,
  type Dimension,
} from "./dimensions";
import type { Report } from "./report";
import type { Facts } from "./subject";
import { TopLinks } from "./TopLinks";
import type { View } from "./useView";
import "./breakdowns.css";

const icons = new Map<string, LucideIcon>([
  ["device desktop", Monitor],
  ["device mobile", Smartphone],
  ["device tablet", Tablet],
  [`device ${unknown}`, CircleHelp],
  ["source link", Link2],
  ["source qr", QrCode],
]);

export function Breakdowns({
  report,
  variants,
  view,
}: {
  report: Report;
  variants: Facts["variants"];
  view: View;
}): VNode {
  const { figures } = report;
  if (figures.clicks === 0) {
    const filtered = filteredDimensions(view.filter).length > 0;
    return (
      <div class="card analytics-card">
        <Empty
          icon={MousePointerClick}
          title={filtered ? "No clicks match these filters" : "No clicks in this range"}
        >
          {filtered
            ? "Remove a filter, or choose a longer range."
            : "Referrers, countries and devices appear here with the first click."}
        </Empty>
      </div>
    );
  }
  const topLinks = report.topLinks && (
    <TopLinks ranking={report.topLinks} total={figures.clicks} view={view} />
  );
  if (!figures.countries) return <>{topLinks}</>;

  function listOf(dimension: Dimension): { title: string; bars: Bar[] } {
    const { title, field } = dimensions[dimension];
    const bars = (figures[field] ?? []).map(({ name, clicks, share }): Bar => {
      const destination = dimension === "variant" ? variants.find(({ id }) => id === name)?.url : undefined;
      return {
        key: name,
        label: sliceLabel(dimension, name),
        detail: destination && bareUrl(destination),
        icon: icons.get(`${dimension} ${name}`),
        clicks,
        share,
        selected: sameName(view.filter[dimension], name),
        onSelect:
          name === other
            ? undefined
            : (): void => {
                view.toggle(dimension, name);
              },
      };
    });
    return { title, bars };
  }

  const split = variants.length > 0 || figures.variants?.some(({ name }) => name !== noVariant);
  const placed = figures.cities?.some(({ name }) => name !== unknown);
  const cities = (
    <BarCard
      {...listOf("city")}
      note={placed ? <GeoCredit /> : "Cities are known only where the server has a city database."}
    />
  );
  return (
    <>
      <div class="analytics-cards">
        {topLinks}
        <BarCard {...listOf("referrer")} shown={7} />
        {!topLinks && cities}
      </div>
      <BarCard
        {...listOf("country")}
        shown={9}
        note={
          <>
            <GeoCredit /> · <MapCredit />
          </>
        }
      >
        <CountryMap
          slices={figures.countries}
          selected={view.filter.country}
          onSelect={(code) => {
            view.toggle("country", code);
          }}
        />
      </BarCard>
      <div class="analytics-cards">
        <BarCard {...listOf("device")} />
        <BarCard {...listOf("browser")} />
        <BarCard {...listOf("operatingSystem")} />
      </div>
      <div class="analytics-cards">
        {topLinks && cities}
        <BarCard {...listOf("source")} />
        {split && <BarCard {...listOf("variant")} />}
      </div>
    </>
  );
}
