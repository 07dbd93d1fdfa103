import { CircleAlert, CircleCheck, X } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "./Button";
import { focusMain } from "./focus";
import { IconButton } from "./IconButton";
import { createStore, useStore } from "./store";

interface Message {
  id: number;
  text: string;
  tone: "ok" | "error";
  /** Keeps the toast when the workspace changes, for a message about that change. */
  lasting?: boolean;
  /** Adds an Undo button, which takes the focus. The toast stays while it has the focus. */
  undo?: () => void;
}

const mostShown = 3;
const lifetimeMs = { ok: 4000, error: 10_000, undo: 30_000 };
const messages = createStore<Message[]>([]);
let lastId = 0;

export function toast(
  text: string,
  tone: Message["tone"] = "ok",
  options: Pick<Message, "lasting" | "undo"> = {},
): void {
  const others = messages.get().filter((message) => message.text !== text);
  messages.set([...others, { id: ++lastId, text, tone, ...options }].slice(-mostShown));
}

export function clearToasts(): void {
  messages.set(messages.get().filter((message) => message.lasting));
}

function dismiss(id: number): void {
  messages.set(messages.get().filter((message) => message.id !== id));
}

function Toast({ id, text, tone, undo }: Message): VNode {
  const [focused, setFocused] = useState(false);
  const box = useRef<HTMLDivElement>(null);
  const lifetime = lifetimeMs[undo ? "undo" : tone];
  useEffect(() => {
    if (focused) return;
    const timer = setTimeout(() => dismiss(id), lifetime);
    return () => clearTimeout(timer);
  }, [id, lifetime, focused]);

  // Undo takes the focus, because reaching it with Tab would mean passing every control of the page.
  useEffect(() => {
    if (undo) box.current?.querySelector("button")?.focus();
  }, [undo]);

  function close(): void {
    if (focused) focusMain();
    dismiss(id);
  }

  const Icon = tone === "ok" ? CircleCheck : CircleAlert;
  return (
    <div
      ref={box}
      class={`toast toast-${tone}`}
      role={tone === "ok" ? "status" : "alert"}
      onFocusIn={() => setFocused(true)}
      onFocusOut={() => setFocused(false)}
    >
      <Icon size={18} aria-hidden />
      <span class="wrap-anywhere">{text}</span>
      {undo && (
        <Button
          small
          onClick={() => {
            close();
            undo();
          }}
        >
          Undo
        </Button>
      )}
      <IconButton icon={X} label="Dismiss" onClick={close} />
    </div>
  );
}

export function Toasts(): VNode {
  const shown = useStore(messages);
  const region = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    // Only what enters the top layer after a modal dialog is drawn above it.
    if (document.querySelector("dialog[open]")) region.current?.togglePopover(false);
    region.current?.togglePopover(true);
  }, [shown]);
  return (
    <div ref={region} class="toasts" popover="manual" aria-live="polite">
      {shown.map((message) => (
        <Toast key={message.id} {...message} />
      ))}
    </div>
  );
}
