import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../kit/Button";
import { Dialog } from "../kit/Dialog";
import { BarList, type Bar } from "./BarList";

interface Props {
  title: string;
  bars: Bar[];
  /** How many bars are shown before "Show all". */
  shown?: number;
  /** Follows the bars, in the card and in the full list. */
  note?: ComponentChildren;
  /** Stands beside the bars. */
  children?: ComponentChildren;
}

export function BarCard({ title, bars, shown = 6, note, children }: Props): VNode {
  const [open, setOpen] = useState(false);
  const close = (): void => {
    setOpen(false);
  };
  const footnote = note && <p class="analytics-footnote">{note}</p>;
  return (
    <section class="card analytics-card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {bars.length > shown && (
          <Button
            small
            tone="quiet"
            aria-label={`Show all ${title.toLowerCase()}`}
            onClick={() => {
              setOpen(true);
            }}
          >
            Show all
          </Button>
        )}
      </header>
      <div class="analytics-card-body">
        {children}
        <BarList bars={bars.slice(0, shown)} />
      </div>
      {footnote}
      {open && (
        <Dialog title={title} onClose={close}>
          <BarList bars={bars} onChosen={close} />
          {footnote}
        </Dialog>
      )}
    </section>
  );
}
