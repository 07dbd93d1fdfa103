import { LoaderCircle, type LucideIcon } from "lucide-preact";
import type { ButtonHTMLAttributes, VNode } from "preact";
import { classes } from "./classes";

export interface ButtonLook {
  tone?: "primary" | "danger" | "quiet";
  small?: boolean;
  icon?: LucideIcon;
}

export interface ButtonProps extends ButtonLook, ButtonHTMLAttributes<HTMLButtonElement> {
  busy?: boolean;
}

export function buttonClass({ tone, small }: ButtonLook, extra: unknown): string {
  return classes("button", tone && `button-${tone}`, small && "button-small", extra);
}

export function Button({ tone, small, icon: Icon, busy, children, onClick, ...rest }: ButtonProps): VNode {
  return (
    <button
      type="button"
      {...rest}
      class={buttonClass({ tone, small }, rest.class)}
      // A disabled button would lose the focus, so a busy one only ignores clicks.
      aria-disabled={busy || rest["aria-disabled"]}
      onClick={busy ? (event) => event.preventDefault() : onClick}
    >
      {busy ? (
        <LoaderCircle class="spinning" size={16} aria-hidden />
      ) : (
        Icon && <Icon size={16} aria-hidden />
      )}
      {children}
    </button>
  );
}
