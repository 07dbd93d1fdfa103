import type { VNode } from "preact";

/** A bar; `label` is its accessible name, and is not drawn. */
export function Progress({ label, value, max }: { label: string; value: number; max: number }): VNode {
  return <progress class="progress" aria-label={label} value={value} max={max || 1} />;
}
