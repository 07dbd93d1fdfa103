import type { VNode } from "preact";

interface Props {
  label: string;
  items: readonly { href: string; label: string; current: boolean }[];
}

export function Tabs({ label, items }: Props): VNode {
  return (
    <nav class="tabs" aria-label={label}>
      {items.map((item) => (
        <a key={item.href} href={item.href} aria-current={item.current ? "page" : undefined}>
          {item.label}
        </a>
      ))}
    </nav>
  );
}
