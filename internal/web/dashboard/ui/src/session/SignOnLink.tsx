import { Building2 } from "lucide-preact";
import type { VNode } from "preact";
import { ButtonLink } from "../kit/ButtonLink";
import { signOnUrl } from "./signOn";
import "./session.css";

export function SignOnLink({ next }: { next?: string }): VNode {
  return (
    <ButtonLink class="session-submit" tone="primary" icon={Building2} href={signOnUrl(next)}>
      Continue with single sign-on
    </ButtonLink>
  );
}
