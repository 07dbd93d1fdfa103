import type { ComponentChildren, VNode } from "preact";
import { classes } from "./classes";

interface Props {
  tone?: "ok" | "warn" | "danger" | "accent";
  children: ComponentChildren;
}

export function Badge({ tone, children }: Props): VNode {
  return <span class={classes("badge", tone && `badge-${tone}`)}>{children}</span>;
}
