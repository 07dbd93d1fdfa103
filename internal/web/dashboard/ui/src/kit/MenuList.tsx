import { Check, type LucideIcon } from "lucide-preact";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { classes } from "./classes";
import { useLatest } from "./useLatest";

export interface MenuItem {
  label: string;
  icon?: LucideIcon;
  danger?: boolean;
  /** Makes it one of a set of choices. */
  checked?: boolean;
  /** Draws a line above it. */
  divided?: boolean;
  href?: string;
  onSelect?: () => unknown;
}

interface Props {
  label: string;
  items: readonly MenuItem[];
  anchor: HTMLElement;
  onClose: () => void;
}

const gap = 4;
const margin = 8;

function place(list: HTMLElement, anchor: HTMLElement): void {
  const from = anchor.getBoundingClientRect();
  const { clientWidth, clientHeight } = document.documentElement;
  list.style.minWidth = `${Math.max(from.width, 180)}px`;
  const { offsetWidth: width, offsetHeight: height } = list;
  const left = from.left + from.width / 2 < clientWidth / 2 ? from.left : from.right - width;
  const top =
    from.bottom + gap + height + margin <= clientHeight ? from.bottom + gap : from.top - gap - height;
  list.style.left = `${Math.max(margin, Math.min(left, clientWidth - width - margin))}px`;
  list.style.top = `${Math.max(margin, top)}px`;
}

/** An open menu. It is a popover so that no scrolling table clips it. */
export function MenuList({ label, items, anchor, onClose }: Props): VNode {
  const list = useRef<HTMLDivElement>(null);
  const latest = useLatest(onClose);

  useLayoutEffect(() => {
    const element = list.current;
    if (!element) return;
    const control = new AbortController();
    const listening = { capture: true, signal: control.signal };
    const follow = (): void => place(element, anchor);
    const closeIfOutside = ({ target }: Event): void => {
      if (!element.contains(target as Node) && !anchor.contains(target as Node)) latest.current();
    };
    element.showPopover();
    follow();
    (element.firstElementChild as HTMLElement | null)?.focus({ preventScroll: true });
    addEventListener("scroll", follow, listening);
    addEventListener("resize", follow, listening);
    addEventListener("pointerdown", closeIfOutside, listening);
    return () => control.abort();
  }, [anchor, latest]);

  function close(): void {
    anchor.focus();
    onClose();
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === "Tab") return close();
    const entries = [...(list.current?.children ?? [])] as HTMLElement[];
    const at = entries.indexOf(document.activeElement as HTMLElement);
    const to = { ArrowDown: (at + 1) % entries.length, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    if (to !== undefined) entries.at(to)?.focus();
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  }

  return (
    <div ref={list} class="menu" popover="manual" role="menu" aria-label={label} onKeyDown={onKeyDown}>
      {items.map(({ label, icon: Icon, danger, checked, divided, href, onSelect }, index) => {
        const shared = {
          class: classes("menu-item", danger && "menu-danger", divided && "menu-divided"),
          tabIndex: -1,
          onClick: (): void => {
            close();
            onSelect?.();
          },
          children: (
            <>
              {Icon && <Icon size={16} aria-hidden />}
              <span class="truncate">{label}</span>
              {checked && <Check size={16} aria-hidden />}
            </>
          ),
        };
        if (href) return <a key={index} role="menuitem" href={href} {...shared} />;
        const role = checked === undefined ? "menuitem" : "menuitemradio";
        return <button key={index} type="button" role={role} aria-checked={checked} {...shared} />;
      })}
    </div>
  );
}
