/** The browser's time zone, or UTC if it knows none. */
export function browserZone(): string {
  const zone = new Intl.DateTimeFormat().resolvedOptions().timeZone;
  return !zone || zone === "Etc/Unknown" ? "UTC" : zone;
}

export function zoneName(zone: string): string {
  return zone.replaceAll("_", " ");
}
