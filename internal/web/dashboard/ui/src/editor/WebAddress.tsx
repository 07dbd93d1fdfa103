import type { JSX } from "preact";

interface Props {
  url: string;
  /** Shows it as text, as for a blocked destination. */
  inert?: boolean;
  class?: string;
}

export function WebAddress({ url, inert, class: className }: Props): JSX.Element {
  if (inert || !/^https?:\/\//i.test(url)) return <span class={className}>{url}</span>;
  return (
    <a class={className} href={url} title={url} target="_blank" rel="noopener noreferrer">
      {url}
    </a>
  );
}
