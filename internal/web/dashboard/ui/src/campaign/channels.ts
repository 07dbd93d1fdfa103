import type { CreateLinkInput } from "../api/operations";

/** One way in which a campaign reaches people, which gets a link of its own. */
export interface Channel {
  name: string;
  source: string;
  medium: string;
  chosen: boolean;
  /** Set once its link has been made. */
  link?: { id: string; shortUrl: string };
}

export const usualChannels: Channel[] = [
  { name: "E-mail", source: "newsletter", medium: "email", chosen: true },
  { name: "SMS", source: "customers", medium: "sms", chosen: true },
  { name: "Print", source: "flyer", medium: "print", chosen: true },
  { name: "Ad", source: "google", medium: "cpc", chosen: true },
  { name: "Social", source: "instagram", medium: "social", chosen: false },
];

export interface Campaign {
  url: string;
  name: string;
  domain: string;
  trackConversions: boolean;
}

/** The UTM keys of an address that would win over those of a channel. */
export function clashingKeys(url: string): string[] {
  const query = new URLSearchParams(/\?([^#]*)/.exec(url)?.[1]);
  return ["utm_source", "utm_medium", "utm_campaign"].filter((key) => query.has(key));
}

export function linkInput(
  { url, name, domain, trackConversions }: Campaign,
  { name: channel, source, medium }: Channel,
): CreateLinkInput {
  const campaign = name.trim();
  return {
    url: url.trim(),
    domain: domain || undefined,
    title: `${campaign}: ${channel || source || medium}`,
    tags: [campaign],
    utm: { campaign, source, medium },
    trackConversions,
  };
}
