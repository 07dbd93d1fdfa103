import type { LinkSettingsFragment, LinkVersionRowFragment } from "../api/operations";
import { formatDateTime, plural } from "../kit/format";

export interface Restriction {
  /** Such as "the cap of 5 clicks". */
  name: string;
  /** The setting that the link keeps, unless the restriction is lifted. */
  kept: Partial<LinkSettingsFragment>;
}

/** What the link has now that is stricter than in the version. It repeats the server's rule for a restore. */
export function stricterThan(
  version: LinkVersionRowFragment["link"],
  link: LinkSettingsFragment,
): Restriction[] {
  const { maxClicks, startsAt, expiresAt, hasPassword } = link;
  const time = (iso: string | null, otherwise: number): number => (iso ? Date.parse(iso) : otherwise);
  const found: Restriction[] = [];
  if (maxClicks !== null && maxClicks < (version.maxClicks ?? Infinity))
    found.push({ name: `the cap of ${plural(maxClicks, "click")}`, kept: { maxClicks } });
  if (startsAt && Date.parse(startsAt) > Math.max(Date.now(), time(version.startsAt, 0)))
    found.push({ name: `the start on ${formatDateTime(startsAt)}`, kept: { startsAt } });
  if (expiresAt && Date.parse(expiresAt) < time(version.expiresAt, Infinity))
    found.push({ name: `the expiry on ${formatDateTime(expiresAt)}`, kept: { expiresAt } });
  if (link.disabled && !version.disabled)
    found.push({ name: "the disabled state", kept: { disabled: true } });
  if (version.status === "USED_UP" && link.spentClicks < (version.maxClicks ?? 0))
    found.push({ name: "this version’s spent clicks", kept: { spentClicks: version.maxClicks ?? 0 } });
  if (hasPassword && !version.hasPassword) found.push({ name: "the password", kept: { hasPassword } });
  return found;
}
