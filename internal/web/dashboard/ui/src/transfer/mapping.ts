import type { ImportColumnsFragment, ImportKind } from "../api/operations";

type Pair = ImportColumnsFragment["mapping"][number];

/** The field of the link or click that each column holds. */
export type Mapping = ReadonlyMap<string, string>;

const linkFields = new Map([
  ["url", "Destination"],
  ["code", "Code"],
  ["codes", "Further codes"],
  ["shortUrl", "Old short URL"],
  ["domain", "Domain"],
  ["title", "Title"],
  ["tags", "Tags"],
  ["externalId", "External id"],
  ["metadata", "Metadata"],
  ["createdAt", "Creation date"],
  ["startsAt", "Start date"],
  ["expiresAt", "Expiry date"],
  ["clicks", "Click total"],
  ["importedClicks", "Imported clicks"],
  ["maxClicks", "Click limit"],
  ["spentClicks", "Clicks spent of the limit"],
  ["redirect", "Redirect type"],
  ["fallbackUrl", "Fallback URL"],
  ["forwardQuery", "Forward the query"],
  ["status", "Status"],
  ["disabled", "Disabled"],
  ["password", "Had a password"],
]);

const clickFields = new Map([
  ["at", "Time"],
  ["code", "Code"],
  ["shortUrl", "Short URL"],
  ["domain", "Domain"],
  ["referrer", "Referrer"],
  ["userAgent", "User agent"],
  ["bot", "Is a bot"],
  ["address", "Visitor"],
  ["destination", "Destination"],
  ["location", "Location"],
  ["type", "Type of visit"],
  ["country", "Country"],
  ["city", "City"],
  ["device", "Device"],
  ["browser", "Browser"],
  ["os", "Operating system"],
  ["source", "Source"],
  ["variant", "Variant"],
  ["utmSource", "UTM source"],
  ["utmMedium", "UTM medium"],
  ["utmCampaign", "UTM campaign"],
  ["utmTerm", "UTM term"],
  ["utmContent", "UTM content"],
]);

export const fieldLabels: Record<ImportKind, Map<string, string>> = {
  LINKS: linkFields,
  CLICKS: clickFields,
};

/** Gives a column a field, or none for "". A field has one column, so any other loses it. */
export function assign(mapping: Mapping, column: string | null, field: string): Mapping {
  const next = new Map([...mapping].filter(([other, held]) => other !== column && held !== field));
  return column && field ? next.set(column, field) : next;
}

/** The mapping that the server recognised, with the user's corrections from the latest run applied. */
export function mappingOf(preview: ImportColumnsFragment, corrected: Pair[]): Mapping {
  // A column's name may have been read in another encoding then.
  const present = corrected.filter(({ column }) => !column || preview.columns.includes(column));
  return [...preview.mapping, ...present].reduce<Mapping>(
    (mapping, { column, field }) => assign(mapping, column, field),
    new Map<string, string>(),
  );
}

/**
 * Names every choice, and every recognised field that was dropped, which the server would otherwise map again.
 * Other fields go unmentioned: a large JSON file may have columns that the preview did not reach.
 */
export function corrections(mapping: Mapping, recognised: Pair[]): Pair[] {
  const held = new Set(mapping.values());
  return [
    ...[...mapping].map(([column, field]) => ({ field, column })),
    ...recognised.filter(({ field }) => !held.has(field)).map(({ field }) => ({ field, column: null })),
  ];
}
