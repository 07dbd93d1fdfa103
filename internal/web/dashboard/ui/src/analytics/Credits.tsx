import type { VNode } from "preact";

/** DB-IP's licence asks for this link wherever its results are shown. */
export function GeoCredit(): VNode {
  return (
    <a href="https://db-ip.com" target="_blank" rel="noreferrer">
      IP Geolocation by DB-IP
    </a>
  );
}

export function MapCredit(): VNode {
  return (
    <a href="https://www.naturalearthdata.com" target="_blank" rel="noreferrer">
      Map from Natural Earth, by Visionscarto
    </a>
  );
}
