import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { AnalyticsSliceFragment } from "../api/operations";
import { plural } from "../kit/format";
import { sameName, sliceLabel } from "./dimensions";
import type { World } from "./world";

interface Props {
  slices: AnalyticsSliceFragment[];
  selected: string | undefined;
  onSelect: (code: string) => void;
}

// The square root keeps small countries visible beside one that has most of the clicks.
function shade(clicks: number, most: number): string {
  return `color-mix(in srgb, var(--accent) ${String(Math.round(14 + 86 * Math.sqrt(clicks / most)))}%, var(--surface))`;
}

/** For pointers only: the list beside it has the same figures and filters for the keyboard. */
export function CountryMap({ slices, selected, onSelect }: Props): VNode {
  const [world, setWorld] = useState<World | "failed">();
  const [pointed, setPointed] = useState<string>();
  useEffect(() => {
    import("./world").then(
      (module) => {
        setWorld(module.world);
      },
      () => {
        setWorld("failed");
      },
    );
  }, []);

  if (!world) return <div class="analytics-map" />;
  if (world === "failed")
    return <p class="analytics-map muted">The map could not be loaded. Reload the page to try again.</p>;

  const clicksOf = new Map(slices.map(({ name, clicks }) => [name, clicks]));
  const most = Math.max(...world.shapes.map(({ code }) => clicksOf.get(code) ?? 0));
  return (
    <div class="analytics-map">
      <svg viewBox={world.viewBox} role="img" aria-label="Map of clicks by country">
        {world.shapes.map(({ code, path }, index) => {
          const clicks = clicksOf.get(code);
          return (
            <path
              key={index}
              d={path}
              data-country={code}
              data-clicked={clicks !== undefined}
              style={clicks ? { fill: shade(clicks, most) } : undefined}
              onPointerEnter={() => {
                setPointed(code);
              }}
              onPointerLeave={() => {
                setPointed(undefined);
              }}
              onClick={() => {
                if (clicks || selected) onSelect(code);
              }}
            />
          );
        })}
      </svg>
      {pointed && (
        <p class="analytics-map-readout" aria-hidden="true">
          <strong>{sliceLabel("country", pointed)}</strong>{" "}
          {selected && !sameName(selected, pointed)
            ? "filtered out"
            : plural(clicksOf.get(pointed) ?? 0, "click")}
        </p>
      )}
    </div>
  );
}
