import type { VNode } from "preact";
import { href } from "../kit/navigation";
import logo from "./logo.svg";

export function Brand(): VNode {
  return (
    <a class="shell-brand" href={href("/")}>
      <img src={logo} alt="" width={26} height={26} />
      Hopline
    </a>
  );
}
