import { X } from "lucide-preact";
import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { Button } from "../kit/Button";
import { dimensions, filteredDimensions, sliceLabel, type Dimension } from "./dimensions";
import { RangeChoice } from "./RangeChoice";
import type { Feed } from "./useLiveClicks";
import type { View } from "./useView";

const stateLabels = { connecting: "Connecting", live: "Live", failed: "Not live" };

export function Toolbar({
  view,
  state,
  updating,
}: {
  view: View;
  state: Feed["state"];
  updating: boolean;
}): VNode {
  const group = useRef<HTMLDivElement>(null);
  const filtered = filteredDimensions(view.filter);

  function remove(which: Dimension[]): void {
    // The focused button is about to be removed, so its group takes the focus.
    group.current?.focus();
    view.clear(which);
  }

  return (
    <div class="analytics-toolbar row">
      <div class="analytics-filters row" role="group" aria-label="Filters" tabIndex={-1} ref={group}>
        <span class="analytics-state" data-state={updating ? "connecting" : state} role="status">
          {updating ? "Updating" : stateLabels[state]}
        </span>
        {filtered.map((dimension) => {
          const { label } = dimensions[dimension];
          const value = sliceLabel(dimension, view.filter[dimension] ?? "");
          return (
            <button
              key={dimension}
              type="button"
              class="analytics-chip"
              aria-label={`Remove filter: ${label} is ${value}`}
              onClick={() => {
                remove([dimension]);
              }}
            >
              <span class="truncate">
                {label} is <strong>{value}</strong>
              </span>
              <X size={14} aria-hidden="true" />
            </button>
          );
        })}
        {filtered.length > 1 && (
          <Button
            small
            tone="quiet"
            onClick={() => {
              remove(filtered);
            }}
          >
            Clear filters
          </Button>
        )}
      </div>
      <RangeChoice range={view.range} zone={view.zone} onRange={view.setRange} />
    </div>
  );
}
