import { CircleAlert, CircleCheck, X } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { IconButton } from "./IconButton";
import { createStore, useStore } from "./store";

interface Message {
  id: number;
  text: string;
  tone: "ok" | "error";
  /** Stays through a change of workspace, because it tells of that. */
  lasting: boolean;
}

const mostShown = 3;
const lifetimeMs = { ok: 4000, error: 10_000 };
const messages = createStore<Message[]>([]);
let lastId = 0;

export function toast(text: string, tone: Message["tone"] = "ok", { lasting = false } = {}): void {
  const others = messages.get().filter((message) => message.text !== text);
  messages.set([...others, { id: ++lastId, text, tone, lasting }].slice(-mostShown));
}

export function clearToasts(): void {
  messages.set(messages.get().filter((message) => message.lasting));
}

function dismiss(id: number): void {
  messages.set(messages.get().filter((message) => message.id !== id));
}

function Toast({ id, text, tone }: Message): VNode {
  const [held, setHeld] = useState(false);
  useEffect(() => {
    if (held) return;
    const timer = setTimeout(() => dismiss(id), lifetimeMs[tone]);
    return () => clearTimeout(timer);
  }, [id, tone, held]);

  const Icon = tone === "ok" ? CircleCheck : CircleAlert;
  return (
    <div class={`toast toast-${tone}`} role={tone === "ok" ? "status" : "alert"}>
      <Icon size={18} aria-hidden />
      <span class="wrap-anywhere">{text}</span>
      <IconButton
        icon={X}
        label="Dismiss"
        onClick={() => dismiss(id)}
        onFocus={() => setHeld(true)}
        onBlur={() => setHeld(false)}
      />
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
