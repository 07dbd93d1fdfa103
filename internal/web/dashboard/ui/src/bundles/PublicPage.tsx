import type { JSX } from "preact";
import { UpdateBundleDocument, type BundleDetailsFragment } from "../api/operations";
import { useAction } from "../api/useAction";
import { Button } from "../kit/Button";
import { Card } from "../kit/Card";
import { CopyButton } from "../kit/CopyButton";

interface Props {
  bundle: BundleDetailsFragment;
  editable: boolean;
  onChanged: () => void;
}

export function PublicPage({ bundle, editable, onChanged }: Props): JSX.Element {
  const { run, busy } = useAction(UpdateBundleDocument);

  async function toggle(): Promise<void> {
    if (await run({ id: bundle.id, input: { public: !bundle.public } })) onChanged();
  }

  const button = editable && (
    <Button busy={busy} onClick={() => void toggle()}>
      {bundle.public ? "Make private" : "Make public"}
    </Button>
  );
  return (
    <Card title="Public page" actions={button}>
      {bundle.pageUrl ? (
        <>
          <p class="muted">
            Anyone with this address sees the bundle's active links. One with a password, a cap or a secret
            code is left off, unless it is chosen below.
          </p>
          <div class="bundles-address">
            <a class="wrap-anywhere" href={bundle.pageUrl} target="_blank" rel="noreferrer">
              {bundle.pageUrl}
            </a>
            <CopyButton text={bundle.pageUrl} label="Copy the page's address" />
          </div>
        </>
      ) : (
        <p class="muted">This bundle is private. Only the workspace's members see it.</p>
      )}
    </Card>
  );
}
