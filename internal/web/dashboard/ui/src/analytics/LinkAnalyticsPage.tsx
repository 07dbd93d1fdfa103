import type { VNode } from "preact";
import { LinkFrame } from "../editor/LinkFrame";
import { Analytics } from "./Analytics";

export function LinkAnalyticsPage({ id }: { id: string }): VNode {
  return (
    <LinkFrame id={id} tab="analytics">
      <Analytics subject={{ kind: "link", id }} />
    </LinkFrame>
  );
}
