import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { ApiError } from "../api/client";
import { href } from "../kit/navigation";
import { BarCard } from "./BarCard";
import { barsOf } from "./bars";
import { causeOf } from "./LimitNotice";
import type { Metric } from "./metric";
import type { Report } from "./report";
import { useTagBars } from "./useTagBars";
import { sameView, type View } from "./useView";

interface Props {
  report: Report;
  ranking: NonNullable<Report["ranking"]>;
  metric: Metric;
  view: View;
}

/** The subject's clicks by link, by tag and by domain. */
export function LinksCard({ report, ranking, metric, view }: Props): VNode {
  const [title, setTitle] = useState("Top links");
  const { kind } = report.query.subject;
  const titles = [
    "Top links",
    ...(kind === "workspace" ? ["Tags"] : []),
    ...(report.figures.domain ? ["Domains"] : []),
  ];
  const card = {
    title,
    metric,
    total: report.figures.clicks,
    tabs: titles.map((tab) => ({ title: tab, onOpen: () => setTitle(tab) })),
  };
  const tags = useTagBars(title === "Tags" ? report.query : undefined, view);

  if (title === "Tags") return <BarCard {...card} {...tags} />;
  if (title === "Domains") return <BarCard {...card} bars={barsOf(report, "domain", "domain", view)} />;
  if (ranking instanceof ApiError)
    return <BarCard {...card} bars={[]} note={`The links could not be ranked. ${causeOf(ranking)}`} />;
  const bars = ranking.map((link) => ({
    ...link,
    href: link.id && href(`/links/${link.id}`, sameView(view)),
  }));
  const note =
    bars.length === 100
      ? "These are the 100 links with the most clicks."
      : bars.length === 0 &&
        card.total > 0 &&
        (kind === "report"
          ? "These links are not shown."
          : "These clicks were on links that have since been deleted.");
  return <BarCard {...card} bars={bars} note={note} />;
}
