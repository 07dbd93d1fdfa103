import type { JSX } from "preact";
import { shortName } from "../kit/format";
import type { NamedLink } from "./LinkNames";
import type { Selector } from "./useSelection";

/** `selected` is how many of the links are. */
export function SelectAll({
  links,
  selected,
  selector,
}: {
  links: NamedLink[];
  selected: number;
  selector: Selector;
}): JSX.Element {
  const all = selected === links.length;
  return (
    <label class="links-check">
      <input
        type="checkbox"
        aria-label="Select all shown"
        checked={all}
        indeterminate={!all && selected > 0}
        onClick={() => selector.replace(all ? [] : links.map(({ id }) => id))}
      />
    </label>
  );
}

export function SelectLink({
  link,
  selected,
  selector,
}: {
  link: NamedLink;
  selected: boolean;
  selector: Selector;
}): JSX.Element {
  return (
    <label class="links-check">
      <input
        type="checkbox"
        aria-label={`Select ${shortName(link)}`}
        checked={selected}
        onClick={(event) => selector.choose(link.id, event.currentTarget.checked, event.shiftKey)}
      />
    </label>
  );
}
