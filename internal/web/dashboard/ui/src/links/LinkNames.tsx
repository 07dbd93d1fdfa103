import type { JSX } from "preact";
import { bareUrl, plural, shortName } from "../kit/format";
import "./links.css";

export interface NamedLink {
  id: string;
  shortUrl: string;
  url: string;
  title?: string | null;
}

/** One link's short URL, or the number of several. */
export function nameOf(links: NamedLink[]): string {
  return links.length === 1 && links[0] ? shortName(links[0]) : plural(links.length, "link");
}

/** Lists the links that a dialog asks about. */
export function LinkNames({ links }: { links: NamedLink[] }): JSX.Element {
  return (
    <ul class="links-names" tabIndex={0} aria-label="The links in question">
      {links.map((link) => (
        <li key={link.id} class="truncate">
          <strong>{shortName(link)}</strong> <bdi>{link.title ?? bareUrl(link.url)}</bdi>
        </li>
      ))}
    </ul>
  );
}
