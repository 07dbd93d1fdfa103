import type { ClickFilter, Dimension as ApiDimension } from "../api/operations";

export type Dimension = keyof ClickFilter;
export type Filter = Partial<Record<Dimension, string>>;

/** The slice that sums the smallest values. The API refuses it as a filter. */
export const other = "(other)";
export const unknown = "(unknown)";
export const none = "(none)";

export const dimensions = {
  channel: { label: "Channel", title: "Channels" },
  site: { label: "Site", title: "Sites" },
  referrer: { label: "Referrer", title: "Referrers" },
  source: { label: "Way in", title: "QR codes" },
  utmCampaign: { label: "Campaign", title: "Campaigns" },
  utmSource: { label: "UTM source", title: "Sources" },
  utmMedium: { label: "UTM medium", title: "Mediums" },
  utmTerm: { label: "UTM term", title: "Terms" },
  utmContent: { label: "UTM content", title: "Contents" },
  country: { label: "Country", title: "Countries" },
  city: { label: "City", title: "Cities" },
  device: { label: "Device", title: "Devices" },
  browser: { label: "Browser", title: "Browsers" },
  operatingSystem: { label: "System", title: "Systems" },
  domain: { label: "Domain", title: "Domains" },
  variant: { label: "Variant", title: "Variants" },
} as const satisfies Record<Dimension, { label: string; title: string }>;

/** The cards that have a tab for each of several dimensions. Only the open tab's figures are loaded. */
export const cards = {
  traffic: ["channel", "site", "referrer", "source"],
  campaign: ["utmCampaign", "utmSource", "utmMedium", "utmTerm", "utmContent"],
  place: ["country", "city"],
  technology: ["device", "browser", "operatingSystem"],
} as const satisfies Record<string, Dimension[]>;

export type CardName = keyof typeof cards;

/** The dimension that each card shows. */
export type Tabs = Record<CardName, Dimension>;

export function mapCards<T>(valueOf: (card: CardName) => T): Record<CardName, T> {
  const names = Object.keys(cards) as CardName[];
  return Object.fromEntries(names.map((card) => [card, valueOf(card)])) as Record<CardName, T>;
}

/** A dimension as the REST API names it. */
export function parameterOf(dimension: Dimension): string {
  return dimension === "operatingSystem" ? "os" : enumOf(dimension).toLowerCase();
}

export function enumOf(dimension: Dimension): ApiDimension {
  return dimension.replace(/[A-Z]/g, "_$&").toUpperCase() as ApiDimension;
}

export const allDimensions = Object.keys(dimensions) as Dimension[];

const regions = new Intl.DisplayNames("en-GB", { type: "region" });

const wordings = new Map([
  [other, "Other"],
  [unknown, "Unknown"],
  [none, "None"],
  ["referrer (direct)", "Direct"],
  ["site (direct)", "Direct"],
  ["channel paid", "Paid"],
  ["channel email", "E-mail"],
  ["channel sms", "SMS"],
  ["channel social", "Social"],
  ["channel search", "Search"],
  ["channel qr", "QR code"],
  ["channel referral", "Referral"],
  ["channel direct", "Direct"],
  ["device desktop", "Desktop"],
  ["device mobile", "Mobile"],
  ["device tablet", "Tablet"],
  ["source qr", "QR code"],
  ["source link", "Link"],
  [`variant ${none}`, "No variant"],
]);

/** A slice's name in words for people. */
export function sliceLabel(dimension: Dimension, name: string): string {
  // DisplayNames throws on what is no region code, and the page's address can hold anything.
  if (dimension === "country" && /^[a-z]{2}$/i.test(name)) return regions.of(name.toUpperCase()) ?? name;
  return wordings.get(`${dimension} ${name}`) ?? wordings.get(name) ?? name;
}

/** Compares names as the API's filters do, in any case. */
export function sameName(a: string | undefined, b: string): boolean {
  return a?.toLowerCase() === b.toLowerCase();
}

export function filteredDimensions(filter: Filter): Dimension[] {
  return allDimensions.filter((dimension) => filter[dimension] !== undefined);
}
