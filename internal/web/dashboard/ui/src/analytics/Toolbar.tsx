import { X } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useRef } from "preact/hooks";
import { Button } from "../kit/Button";
import { SelectField } from "../kit/SelectField";
import { dimensions, filteredDimensions, sliceLabel } from "./dimensions";
import { RangeChoice } from "./RangeChoice";
import type { Feed } from "./useLiveClicks";
import type { View } from "./useView";
import { ZoneButton } from "./ZoneButton";

const stateLabels = { connecting: "Connecting", live: "Live", failed: "Not live" };

const comparisons = [
  { value: "", label: "No comparison" },
  { value: "PERIOD_BEFORE", label: "Against the period before" },
  { value: "YEAR_BEFORE", label: "Against a year before" },
] as const;

interface Props {
  view: View;
  /** Absent where there are no live clicks. */
  state?: Feed["state"];
  updating: boolean;
  /** Further buttons. */
  children?: ComponentChildren;
}

export function Toolbar({ view, state, updating, children }: Props): VNode {
  const group = useRef<HTMLDivElement>(null);
  const filtered = filteredDimensions(view.filter);
  const chips: { label: string; value: string; clear: () => void }[] = filtered.map((dimension) => ({
    label: dimensions[dimension].label,
    value: sliceLabel(dimension, view.filter[dimension] ?? ""),
    clear: () => view.clear([dimension]),
  }));
  if (view.goal) chips.push({ label: "Conversion", value: view.goal, clear: () => view.setGoal(undefined) });

  function remove(clear: () => void): void {
    // The focused button is about to be removed, so its group takes the focus.
    group.current?.focus();
    clear();
  }

  return (
    <div class="analytics-toolbar row">
      <div class="analytics-filters row" role="group" aria-label="Filters" tabIndex={-1} ref={group}>
        {state && (
          <span class="analytics-state" data-state={updating ? "connecting" : state} role="status">
            {updating ? "Updating" : stateLabels[state]}
          </span>
        )}
        {chips.map(({ label, value, clear }) => (
          <button
            key={label}
            type="button"
            class="analytics-chip"
            aria-label={`Remove filter: ${label} is ${value}`}
            onClick={() => remove(clear)}
          >
            <span class="truncate">
              {label} is <strong>{value}</strong>
            </span>
            <X size={14} aria-hidden="true" />
          </button>
        ))}
        {filtered.length > 1 && (
          <Button small tone="quiet" onClick={() => remove(() => view.clear(filtered))}>
            Clear filters
          </Button>
        )}
      </div>
      <div class="row">
        <RangeChoice range={view.range} zone={view.zone} onRange={view.setRange} />
        <SelectField
          label="Comparison"
          hideLabel
          value={view.earlier ?? ""}
          options={comparisons}
          onValue={view.setEarlier}
          disabled={view.range.kind === "all"}
        />
        <div class="analytics-buttons">
          <ZoneButton view={view} />
          {children}
        </div>
      </div>
    </div>
  );
}
