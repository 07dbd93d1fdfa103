import type { LucideIcon } from "lucide-preact";
import type { VNode } from "preact";
import { Button, type ButtonProps } from "./Button";
import { classes } from "./classes";

export function IconButton({ label, ...rest }: ButtonProps & { icon: LucideIcon; label: string }): VNode {
  return (
    <Button
      tone="quiet"
      aria-label={label}
      title={label}
      {...rest}
      class={classes("button-icon", rest.class)}
    />
  );
}
