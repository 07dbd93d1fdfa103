import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { FollowTagChangeDocument, type TagChangeStateFragment } from "../api/operations";
import { useQuery } from "../api/useQuery";
import { plural } from "../kit/format";
import { Notice } from "../kit/Notice";
import { Progress } from "../kit/Progress";

interface Props {
  change: TagChangeStateFragment;
  /** Must take this component off the page. */
  onDone: () => void;
}

export function TagChangeProgress({ change, onDone }: Props): JSX.Element {
  const { tag, to } = change;
  const { data, error } = useQuery(FollowTagChangeDocument, { tag }, { pollMs: 1000 });
  const done = data !== undefined && data.runningTagChange?.tag !== tag;
  useEffect(() => {
    if (done) onDone();
  });

  const changed = data?.runningTagChange?.changed ?? change.changed;
  const left = data?.tags?.nodes.find(({ name }) => name === tag);
  return (
    <Notice title={to == null ? `Removing “${tag}”` : `Renaming “${tag}” to “${to}”`}>
      <p class="tags-progress">
        {plural(changed, "link")} changed so far. This carries on if you leave the page. {error?.message}
      </p>
      {left?.exact && <Progress label="Links changed" value={changed} max={changed + left.linkCount} />}
    </Notice>
  );
}
