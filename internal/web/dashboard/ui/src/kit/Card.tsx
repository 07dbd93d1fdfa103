import type { ComponentChildren, VNode } from "preact";
import { classes } from "./classes";

interface Props {
  title?: ComponentChildren;
  description?: ComponentChildren;
  actions?: ComponentChildren;
  /** No padding round the children, for a table or a list. */
  flush?: boolean;
  children?: ComponentChildren;
}

export function Card({ title, description, actions, flush, children }: Props): VNode {
  return (
    <section class={classes("card", flush && "card-flush")}>
      {(title || description || actions) && (
        <div class="card-header">
          <div class="card-heading">
            {title && <h2>{title}</h2>}
            {description && <div class="muted">{description}</div>}
          </div>
          {actions && <div class="row">{actions}</div>}
        </div>
      )}
      <div class="card-body">{children}</div>
    </section>
  );
}
