import type { LinkFilter, LinkOrder, LinkStatus } from "../api/operations";
import type { Search } from "../kit/navigation";
import type { Option } from "../kit/SelectField";

export const statusLabels: Record<LinkStatus, string> = {
  ACTIVE: "Active",
  SCHEDULED: "Scheduled",
  EXPIRED: "Expired",
  USED_UP: "Used up",
  DISABLED: "Disabled",
  DOMAIN_REMOVED: "Domain removed",
  BLOCKED: "Blocked",
};

export const orders: Option<LinkOrder>[] = [
  { value: "NEWEST", label: "Newest first" },
  { value: "OLDEST", label: "Oldest first" },
  { value: "MOST_CLICKED", label: "Most clicked" },
];

export const noFilters: Search = {
  q: undefined,
  tag: undefined,
  status: undefined,
  clicked: undefined,
  broken: undefined,
  domain: undefined,
  externalId: undefined,
  creator: undefined,
};

const flags = new Map<string | undefined, boolean>([
  ["yes", true],
  ["no", false],
]);

/** A value that the API does not know, as in a mistyped URL, is passed over. */
export function filterOf(search: Search): LinkFilter {
  const statuses = Object.keys(statusLabels) as LinkStatus[];
  return {
    search: search.q?.trim() || undefined,
    tag: search.tag || undefined,
    status: statuses.find((status) => status.toLowerCase() === search.status),
    clicked: flags.get(search.clicked),
    broken: flags.get(search.broken),
    domain: search.domain || undefined,
    externalId: search.externalId || undefined,
    creatorId: search.creator || undefined,
  };
}

export function orderOf(search: Search): LinkOrder {
  return orders.find(({ value }) => value.toLowerCase() === search.sort)?.value ?? "NEWEST";
}

export function isFiltered(filter: LinkFilter): boolean {
  return Object.values(filter).some((value) => value !== undefined);
}

/** Each filter in force, under the name of its URL parameter. The search has its own field. */
export function describeFilters(filter: LinkFilter, creators: Option<string>[]): Option<string>[] {
  const labels = {
    tag: filter.tag && `Tag: ${filter.tag}`,
    status: filter.status && `Status: ${statusLabels[filter.status]}`,
    clicked: filter.clicked != null && (filter.clicked ? "Clicked" : "Never clicked"),
    broken: filter.broken != null && (filter.broken ? "Broken" : "Not broken"),
    domain: filter.domain && `Domain: ${filter.domain}`,
    externalId: filter.externalId && `External ID: ${filter.externalId}`,
    creator:
      filter.creatorId && `Made by: ${creators.find(({ value }) => value === filter.creatorId)?.label}`,
  };
  return Object.entries(labels).flatMap(([value, label]) => (label ? [{ value, label }] : []));
}
