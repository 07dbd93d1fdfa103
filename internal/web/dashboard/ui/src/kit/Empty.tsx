import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";

interface Props {
  icon: LucideIcon;
  title: string;
  action?: ComponentChildren;
  children?: ComponentChildren;
}

export function Empty({ icon: Icon, title, action, children }: Props): VNode {
  return (
    <div class="empty">
      <span class="empty-icon">
        <Icon size={20} aria-hidden />
      </span>
      <p class="empty-title">{title}</p>
      {children && <div class="empty-text">{children}</div>}
      {action && <div class="row">{action}</div>}
    </div>
  );
}
