import type { VNode } from "preact";
import type { AnalyticsClickFragment } from "../api/operations";
import { Badge } from "../kit/Badge";
import { href } from "../kit/navigation";
import { formatIn } from "./calendar";
import { GeoCredit } from "./Credits";
import { filteredDimensions, sameName, sliceLabel, unknown, type Filter } from "./dimensions";
import type { Feed } from "./useLiveClicks";

const shown = 10;

function Click({
  click,
  zone,
  showLink,
}: {
  click: AnalyticsClickFragment["node"];
  zone: string;
  showLink: boolean;
}): VNode {
  const software = [click.browser, click.operatingSystem].filter((name) => name !== unknown).join(" on ");
  const place = click.city === unknown ? sliceLabel("country", click.country) : click.city;
  return (
    <li>
      <time class="muted" dateTime={click.at}>
        {formatIn(zone, { timeStyle: "medium" }, new Date(click.at))}
      </time>
      {showLink && (
        <a class="truncate" href={href(`/links/${click.linkId}`, { tz: zone })}>
          /{click.code}
        </a>
      )}
      <span class="truncate">{click.country === unknown ? "Unknown place" : place}</span>
      <span class="truncate">{software || "Unknown browser"}</span>
      <span class="truncate">{sliceLabel("referrer", click.referrer)}</span>
      <span class="analytics-live-marks">
        {click.source === "qr" && <Badge tone="accent">QR</Badge>}
        {click.bot && <Badge>Bot</Badge>}
      </span>
    </li>
  );
}

export function LiveClicks({
  feed,
  zone,
  filter,
  showLink,
}: {
  feed: Feed;
  zone: string;
  filter: Filter;
  showLink: boolean;
}): VNode {
  const filtered = filteredDimensions(filter);
  const clicks = feed.clicks
    .filter(({ node }) => filtered.every((dimension) => sameName(filter[dimension], node[dimension])))
    .slice(0, shown);
  return (
    <section class="card analytics-card" aria-label="Live clicks">
      <header>
        <h2>Live clicks</h2>
        <span class="muted small">Since you opened this page</span>
      </header>
      {feed.state === "failed" && (
        <p class="muted">The live connection is down. Until it is back, the figures refresh once a minute.</p>
      )}
      {feed.state !== "failed" && clicks.length === 0 && (
        <p class="muted">Waiting for the next click{filtered.length > 0 && " that matches the filters"}.</p>
      )}
      {clicks.length > 0 && (
        <>
          <ol class="analytics-live">
            {clicks.map(({ cursor, node }) => (
              <Click key={cursor} click={node} zone={zone} showLink={showLink} />
            ))}
          </ol>
          <p class="analytics-footnote">
            <GeoCredit />
          </p>
        </>
      )}
    </section>
  );
}
