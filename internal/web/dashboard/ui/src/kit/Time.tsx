import type { VNode } from "preact";
import { formatAgo, formatDateTime } from "./format";

export function Time({ at, ago }: { at: string; ago?: boolean }): VNode {
  return (
    <time dateTime={at} title={ago ? formatDateTime(at) : undefined}>
      {ago ? formatAgo(at) : formatDateTime(at)}
    </time>
  );
}
