import type { JSX } from "preact";
import { SetBundleLinkShownDocument, type ListedLinkFragment } from "../api/operations";
import { useAction } from "../api/useAction";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { shortName } from "../kit/format";

interface Props {
  bundleId: string;
  link: ListedLinkFragment;
  shown: boolean;
  editable: boolean;
  onChanged: () => void;
}

/** Says whether the public page lists a restricted link, and lets an editor choose. */
export function ShownChoice({ bundleId, link, shown, editable, onChanged }: Props): JSX.Element | null {
  const { run, busy } = useAction(SetBundleLinkShownDocument);
  if (!link.hasPassword && link.maxClicks === null && !link.hasSecretCode) return null;

  async function toggle(): Promise<void> {
    if (await run({ id: bundleId, linkId: link.id, shown: !shown })) onChanged();
  }

  const action = shown ? "Leave off" : "Show";
  return (
    <>
      <Badge tone={shown ? "accent" : "warn"}>
        {shown ? "Chosen for the public page" : "Left off the public page"}
      </Badge>
      {editable && (
        <Button small busy={busy} aria-label={`${action} ${shortName(link)}`} onClick={() => void toggle()}>
          {action}
        </Button>
      )}
    </>
  );
}
