import type { VNode } from "preact";
import { Button } from "../kit/Button";
import { formatBytes } from "../kit/format";
import { Notice } from "../kit/Notice";
import type { Transfer } from "./useTransfer";

export function DownloadState({ transfer }: { transfer: Transfer }): VNode | null {
  if (transfer.error)
    return (
      <Notice tone="danger" title="Not downloaded">
        {transfer.error}
      </Notice>
    );
  if (!transfer.busy) return null;
  return (
    <div class="row">
      <span class="muted">{formatBytes(transfer.bytes)} received. Stay on this page until it is done.</span>
      <Button small onClick={transfer.cancel}>
        Cancel download
      </Button>
    </div>
  );
}
