import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";

interface Props {
  tone?: "ok" | "warn" | "danger";
  title?: string;
  children?: ComponentChildren;
}

const icons = { info: Info, ok: CircleCheck, warn: TriangleAlert, danger: CircleAlert };

export function Notice({ tone, title, children }: Props): VNode {
  const Icon = icons[tone ?? "info"];
  return (
    <div
      class={`notice notice-${tone ?? "info"}`}
      role={tone === "danger" ? "alert" : tone === "ok" ? "status" : undefined}
    >
      <Icon size={16} aria-hidden />
      <div class="notice-text">
        {title && <strong class="notice-title">{title}</strong>}
        {children}
      </div>
    </div>
  );
}
