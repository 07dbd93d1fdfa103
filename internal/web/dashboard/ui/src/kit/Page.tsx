import { ArrowLeft } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { lastAddress, returnTo } from "./visits";

interface Props {
  title: string;
  description?: ComponentChildren;
  actions?: ComponentChildren;
  back?: { href: string; label: string };
  children?: ComponentChildren;
}

export function Page({ title, description, actions, back, children }: Props): VNode {
  useLayoutEffect(() => {
    document.title = `${title} · Hopline`;
  }, [title]);
  return (
    <div class="page">
      <header class="page-header">
        {back && (
          <a class="page-back" href={lastAddress(back.href)} onClick={() => returnTo(lastAddress(back.href))}>
            <ArrowLeft size={14} aria-hidden />
            {back.label}
          </a>
        )}
        <div class="page-heading">
          <h1>{title}</h1>
          {description && <div class="muted">{description}</div>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </header>
      {children}
    </div>
  );
}
