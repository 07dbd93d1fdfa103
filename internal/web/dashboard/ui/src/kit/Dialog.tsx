import { X } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { classes } from "./classes";
import { IconButton } from "./IconButton";

interface Props {
  title: string;
  onClose: () => void;
  wide?: boolean;
  /** Slides in from the side, and closes on a click outside. Other dialogs stay, to keep what was typed. */
  drawer?: boolean;
  children: ComponentChildren;
}

/** A modal dialog that is open while it is rendered. */
export function Dialog({ title, onClose, wide, drawer, children }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();

  useLayoutEffect(() => {
    const element = dialog.current;
    if (!element) return;
    element.showModal();
    if (!element.querySelector("[autofocus]"))
      element.querySelector<HTMLElement>("input, select, textarea")?.focus();
    // Closing gives the focus back to the opener, which removal alone does not.
    return () => element.close();
  }, []);

  function onCancel(event: Event): void {
    // A file input's own cancel event bubbles.
    if (event.target !== dialog.current) return;
    event.preventDefault();
    onClose();
  }

  return (
    <dialog
      ref={dialog}
      class={classes("dialog", wide && "dialog-wide", drawer && "dialog-drawer")}
      aria-labelledby={id}
      onCancel={onCancel}
      onClick={(event) => drawer && event.target === dialog.current && onClose()}
    >
      <div class="dialog-header">
        <h2 id={id}>{title}</h2>
        <IconButton icon={X} label="Close" onClick={onClose} />
      </div>
      <div class="dialog-body stack">{children}</div>
    </dialog>
  );
}
