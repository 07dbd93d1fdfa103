import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { InstallationOffersFragment } from "../api/operations";
import { suspensionReason } from "../api/tokens";
import { focusFirstField } from "../kit/focus";
import { Notice } from "../kit/Notice";
import { useStore } from "../kit/store";
import "./session.css";

interface Props {
  installation: InstallationOffersFragment;
  /** What begins single sign-on. */
  signOn: ComponentChildren;
  /** The form that takes a password. */
  children: ComponentChildren;
}

/** Shows the ways in that the installation offers. */
export function SignInChoices({ installation: { singleSignOn, passwords }, signOn, children }: Props): VNode {
  const suspension = useStore(suspensionReason);
  useLayoutEffect(focusFirstField, []);
  return (
    <>
      {suspension && <Notice tone="danger">{suspension}</Notice>}
      {singleSignOn && signOn}
      {singleSignOn && passwords && <p class="session-or">or</p>}
      {passwords && children}
    </>
  );
}
