import type { VNode } from "preact";
import { SessionInstallationDocument } from "../api/operations";
import { useQuery } from "../api/useQuery";
import { Loaded } from "../kit/Loaded";
import { href, useSearch } from "../kit/navigation";
import { Notice } from "../kit/Notice";
import { Page } from "../kit/Page";
import { SignOnLink } from "./SignOnLink";
import { SignUpForm } from "./SignUpForm";
import { useLeaveWhenSignedIn } from "./useLeaveWhenSignedIn";

export function SignUpPage(): VNode | null {
  const leaving = useLeaveWhenSignedIn();
  const [{ next }] = useSearch();
  const query = useQuery(SessionInstallationDocument, leaving ? null : {});
  if (leaving) return null;
  return (
    <Page title="Create an account">
      <Loaded query={query}>
        {({ installation }) =>
          !installation.passwords ? (
            <SignOnLink next={next} />
          ) : installation.openSignUp ? (
            <SignUpForm />
          ) : (
            <Notice title="Sign-up is by invitation">
              Ask an owner of your workspace for an invitation link.
            </Notice>
          )
        }
      </Loaded>
      <p class="session-aside">
        Already have an account? <a href={href("/sign-in", { next })}>Sign in</a>
      </p>
    </Page>
  );
}
