import { MousePointerClick } from "lucide-preact";
import type { ComponentProps, VNode } from "preact";
import { Empty } from "../kit/Empty";
import { bareUrl } from "../kit/format";
import { AbTest } from "./AbTest";
import { BarCard } from "./BarCard";
import { barsOf } from "./bars";
import { CountryMap } from "./CountryMap";
import { GeoCredit, MapCredit } from "./Credits";
import { cards, dimensions, filteredDimensions, none, unknown, type CardName } from "./dimensions";
import { Goals } from "./Goals";
import { LinksCard } from "./LinksCard";
import type { Metric } from "./metric";
import type { Report } from "./report";
import type { Facts } from "./subject";
import type { View } from "./useView";
import "./breakdowns.css";

interface Props {
  report: Report;
  metrics: Metric[];
  metric: Metric;
  variants: Facts["variants"];
  view: View;
}

function NoClicks({ filtered }: { filtered: boolean }): VNode {
  return (
    <div class="card analytics-card">
      <Empty
        icon={MousePointerClick}
        title={filtered ? "No clicks match these filters" : "No clicks in this range"}
      >
        {filtered
          ? "Remove a filter, or choose a longer range."
          : "Channels, countries and devices appear here with the first click."}
      </Empty>
    </div>
  );
}

export function Breakdowns({ report, metrics, metric, variants, view }: Props): VNode {
  const { figures, before, query } = report;
  if (!figures.clicks && !figures.goals?.length && !before?.clicks)
    return <NoClicks filtered={filteredDimensions(view.filter).length > 0} />;
  const links = report.ranking && (
    <LinksCard report={report} ranking={report.ranking} metric={metric} view={view} />
  );
  const goals = figures.goals && figures.goals.length > 0 && (
    <Goals goals={figures.goals} metrics={metrics} view={view} />
  );
  if (!figures.place)
    return (
      <>
        {links}
        {goals}
      </>
    );

  function card(name: CardName): ComponentProps<typeof BarCard> {
    const dimension = view.tabs[name];
    return {
      title: dimensions[dimension].title,
      tabs: cards[name].map((tab) => ({
        title: dimensions[tab].title,
        onOpen: () => view.setTab(name, tab),
      })),
      bars: query.tabs[name] === dimension ? barsOf(report, name, dimension, view) : undefined,
      metric,
      total: figures.clicks,
    };
  }

  const countries = view.tabs.place === "country";
  const placed = query.tabs.place !== "city" || figures.place.some(({ name }) => name !== unknown);
  const split = variants.length > 0 || figures.variant?.some(({ name }) => name !== none);
  const destinationOf = (id: string): string | undefined => {
    const url = variants.find((variant) => variant.id === id)?.url;
    return url && bareUrl(url);
  };
  const tested = figures.abTest?.variants.some(({ converted }) => converted > 0) && figures.abTest;
  return (
    <>
      <div class="analytics-cards">
        <BarCard {...card("traffic")} shown={8} />
        <BarCard {...card("campaign")} shown={8} />
      </div>
      {tested && <AbTest test={tested} destinationOf={destinationOf} view={view} />}
      <div class="analytics-cards">
        {links}
        <BarCard {...card("technology")} />
      </div>
      <BarCard
        {...card("place")}
        shown={9}
        note={
          countries ? (
            <>
              <GeoCredit /> · <MapCredit />
            </>
          ) : placed ? (
            <GeoCredit />
          ) : (
            "Cities are known only where the server has a city database."
          )
        }
      >
        {countries && (
          <CountryMap
            slices={query.tabs.place === "country" ? figures.place.filter(({ clicks }) => clicks > 0) : []}
            selected={view.filter.country}
            onSelect={(code) => view.toggle("country", code)}
          />
        )}
      </BarCard>
      {(goals || split) && (
        <div class="analytics-cards">
          {goals}
          {split && (
            <BarCard
              title={dimensions.variant.title}
              bars={barsOf(report, "variant", "variant", view).map((bar) => ({
                ...bar,
                detail: destinationOf(bar.key),
              }))}
              metric={metric}
              total={figures.clicks}
              note={!tested && "Once a link’s variants have conversions, its own page says which is winning."}
            />
          )}
        </div>
      )}
    </>
  );
}
