import type { VNode } from "preact";

export function Loading({ rows = 3 }: { rows?: number }): VNode {
  return (
    <div class="loading" role="status" aria-label="Loading">
      {Array.from({ length: rows }, (_, row) => (
        <span key={row} />
      ))}
    </div>
  );
}
