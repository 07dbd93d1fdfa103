import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../kit/Button";
import { Dialog } from "../kit/Dialog";
import { BarList, type Bar } from "./BarList";
import { other } from "./dimensions";
import type { Metric } from "./metric";

export interface Tab {
  title: string;
  onOpen: () => void;
}

export interface CardProps {
  /** Names the card, and its open tab. */
  title: string;
  tabs?: Tab[];
  metric: Metric;
  total: number;
}

interface Props extends CardProps {
  /** Undefined while they load. */
  bars: Bar[] | undefined;
  /** How many bars are shown before "Show all". */
  shown?: number;
  /** Follows the bars, in the card and in the full list. */
  note?: ComponentChildren;
  /** Stands beside the bars. */
  children?: ComponentChildren;
}

export function BarCard({ title, tabs = [], metric, total, bars, shown = 6, note, children }: Props): VNode {
  const [open, setOpen] = useState(false);
  const close = (): void => setOpen(false);
  const sorted =
    bars?.toSorted(
      (a, b) => Number(a.key === other) - Number(b.key === other) || metric.of(b) - metric.of(a),
    ) ?? [];
  const footnote = note && <p class="analytics-footnote">{note}</p>;
  return (
    <section class="card analytics-card" aria-label={title} aria-busy={!bars}>
      <header>
        <h2 class={tabs.length > 1 ? "visually-hidden" : undefined}>{title}</h2>
        {tabs.length > 1 && (
          <div class="analytics-tabs">
            {tabs.map((tab) => (
              <button key={tab.title} type="button" aria-pressed={tab.title === title} onClick={tab.onOpen}>
                {tab.title}
              </button>
            ))}
          </div>
        )}
      </header>
      <div class="analytics-card-body">
        {children}
        <BarList bars={sorted.slice(0, shown)} metric={metric} total={total} />
      </div>
      {(footnote || sorted.length > shown) && (
        <footer>
          {footnote}
          {sorted.length > shown && (
            <Button
              small
              tone="quiet"
              aria-label={`Show all ${title.toLowerCase()}`}
              onClick={() => setOpen(true)}
            >
              Show all
            </Button>
          )}
        </footer>
      )}
      {open && (
        <Dialog title={title} onClose={close}>
          <BarList bars={sorted} metric={metric} total={total} onChosen={close} />
          {footnote}
        </Dialog>
      )}
    </section>
  );
}
