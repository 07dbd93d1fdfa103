import type { ClickFilter } from "../api/operations";

export type Dimension = keyof ClickFilter;
export type Filter = Partial<Record<Dimension, string>>;

/** The slice that sums the smallest values. The API refuses it as a filter. */
export const other = "(other)";
export const unknown = "(unknown)";
export const noVariant = "(none)";

export const dimensions = {
  referrer: { label: "Referrer", title: "Referrers", field: "referrers" },
  device: { label: "Device", title: "Devices", field: "devices" },
  browser: { label: "Browser", title: "Browsers", field: "browsers" },
  operatingSystem: { label: "System", title: "Systems", field: "operatingSystems" },
  country: { label: "Country", title: "Countries", field: "countries" },
  city: { label: "City", title: "Cities", field: "cities" },
  source: { label: "Source", title: "Sources", field: "sources" },
  variant: { label: "Variant", title: "Variants", field: "variants" },
} as const satisfies Record<Dimension, { label: string; title: string; field: string }>;

export const allDimensions = Object.keys(dimensions) as Dimension[];

const regions = new Intl.DisplayNames("en-GB", { type: "region" });

const wordings = new Map([
  [other, "Other"],
  [unknown, "Unknown"],
  ["referrer (direct)", "Direct"],
  ["device desktop", "Desktop"],
  ["device mobile", "Mobile"],
  ["device tablet", "Tablet"],
  ["source qr", "QR code"],
  ["source link", "Link"],
  [`variant ${noVariant}`, "No variant"],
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
