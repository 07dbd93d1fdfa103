import { serverUrl } from "../api/client";
import type { QrLinkQuery } from "../api/operations";

export type QrLink = NonNullable<QrLinkQuery["link"]>;

export interface QrStyle {
  size: string;
  /** Colours are as #rrggbb. */
  fg: string;
  bg: string;
  ec: "L" | "M" | "Q" | "H";
  logo: boolean;
}

/** On the page's own origin, whatever the link's domain: the page may load from no other. */
export function qrAddress(link: QrLink, style: QrStyle, format: "png" | "svg"): string {
  const query = new URLSearchParams({
    domain: link.domain,
    format,
    size: style.size,
    fg: style.fg.slice(1),
    bg: style.bg.slice(1),
    ec: style.ec,
    logo: String(style.logo),
  });
  return serverUrl(`/qr/${link.code.split("/").map(encodeURIComponent).join("/")}?${query.toString()}`);
}

function weigh(colour: string, weights: number[], scale: (channel: number) => number): number {
  return weights.reduce(
    (sum, weight, i) => sum + weight * scale(parseInt(colour.slice(1 + 2 * i, 3 + 2 * i), 16)),
    0,
  );
}

function luminance(colour: string): number {
  return weigh(colour, [0.2126, 0.7152, 0.0722], (channel) => {
    const share = channel / 255;
    return share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4;
  });
}

function grey(colour: string): number {
  return Math.round(weigh(colour, [0.299, 0.587, 0.114], (channel) => channel));
}

/** The server's rule, repeated because a refused image cannot say why. */
export function isScannable({ fg, bg }: QrStyle): boolean {
  return (luminance(bg) + 0.05) / (luminance(fg) + 0.05) >= 3 && grey(bg) - grey(fg) >= 102;
}
