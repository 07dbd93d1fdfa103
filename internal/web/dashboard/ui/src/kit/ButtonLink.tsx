import type { PartialAnchorHTMLAttributes, VNode } from "preact";
import { buttonClass, type ButtonLook } from "./Button";

interface Props extends ButtonLook, Omit<PartialAnchorHTMLAttributes<HTMLAnchorElement>, "role"> {
  href: string;
}

export function ButtonLink({ tone, small, icon: Icon, children, ...rest }: Props): VNode {
  return (
    <a {...rest} class={buttonClass({ tone, small }, rest.class)}>
      {Icon && <Icon size={16} aria-hidden />}
      {children}
    </a>
  );
}
