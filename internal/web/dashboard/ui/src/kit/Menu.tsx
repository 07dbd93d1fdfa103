import { ChevronDown, Ellipsis, type LucideIcon } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { Button } from "./Button";
import { classes } from "./classes";
import { MenuList, type MenuItem } from "./MenuList";

export type { MenuItem } from "./MenuList";

interface Props {
  label: string;
  icon?: LucideIcon;
  /** Shown on the button, which otherwise has only its icon. */
  text?: ComponentChildren;
  items: readonly MenuItem[];
}

export function Menu({ label, icon, text, items }: Props): VNode {
  const [open, setOpen] = useState(false);
  const button = useRef<HTMLButtonElement>(null);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "ArrowDown") return;
    event.preventDefault();
    setOpen(true);
  }

  return (
    <>
      <Button
        ref={button}
        class={classes("menu-button", !text && "button-icon")}
        tone={text ? undefined : "quiet"}
        icon={icon ?? (text ? undefined : Ellipsis)}
        aria-label={label}
        aria-haspopup="menu"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        onKeyDown={onKeyDown}
      >
        {text}
        {text && <ChevronDown size={14} aria-hidden />}
      </Button>
      {open && button.current && (
        <MenuList label={label} items={items} anchor={button.current} onClose={() => setOpen(false)} />
      )}
    </>
  );
}
