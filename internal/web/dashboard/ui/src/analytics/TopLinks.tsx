import type { VNode } from "preact";
import { ApiError } from "../api/client";
import { href } from "../kit/navigation";
import { BarCard } from "./BarCard";
import { causeOf } from "./LimitNotice";
import type { Report } from "./report";
import { searchOf, type View } from "./useView";

interface Props {
  ranking: NonNullable<Report["topLinks"]>;
  total: number;
  view: View;
}

export function TopLinks({ ranking, total, view }: Props): VNode {
  if (ranking instanceof ApiError)
    return (
      <BarCard title="Top links" bars={[]} note={`The links could not be ranked. ${causeOf(ranking)}`} />
    );
  const bars = ranking.map(({ link, clicks }) => ({
    key: link.id,
    label: link.title ?? `/${link.code}`,
    detail: link.title === null ? undefined : `/${link.code}`,
    clicks,
    // The ranking is read apart from the total, and may be a few clicks ahead of it.
    share: Math.min(clicks / total, 1),
    href: href(`/links/${link.id}`, { ...searchOf(view.range), tz: view.zone, ...view.filter }),
  }));
  return (
    <BarCard
      title="Top links"
      bars={bars}
      shown={7}
      note={bars.length === 0 && "These clicks were on links that have since been deleted."}
    />
  );
}
