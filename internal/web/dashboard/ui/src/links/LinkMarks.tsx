import type { JSX } from "preact";
import type { LinkMarksFragment } from "../api/operations";
import { Badge } from "../kit/Badge";
import { formatCount, plural } from "../kit/format";

/** A badge for each setting that may keep a visitor from the destination that is shown. */
export function LinkMarks({ link }: { link: LinkMarksFragment }): JSX.Element {
  return (
    <>
      {link.rules.length > 0 && <Badge>{plural(link.rules.length, "rule")}</Badge>}
      {link.variants.length > 0 && <Badge>A/B test</Badge>}
      {link.deepLinks && <Badge>Deep links</Badge>}
      {link.maxClicks !== null && <Badge>Cap of {formatCount(link.maxClicks)}</Badge>}
      {link.hasPassword && <Badge>Password</Badge>}
      {link.hasSecretCode && <Badge>Secret code</Badge>}
    </>
  );
}
