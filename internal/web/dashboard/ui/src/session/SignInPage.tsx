import type { VNode } from "preact";
import { SessionInstallationDocument } from "../api/operations";
import { useQuery } from "../api/useQuery";
import { href, useSearch } from "../kit/navigation";
import { Page } from "../kit/Page";
import { SignInForm } from "./SignInForm";
import { useLeaveWhenSignedIn } from "./useLeaveWhenSignedIn";

export function SignInPage(): VNode | null {
  const leaving = useLeaveWhenSignedIn();
  const [{ next }] = useSearch();
  const offers = useQuery(SessionInstallationDocument, leaving ? null : {}).data?.installation;
  if (leaving) return null;
  return (
    <Page title="Sign in">
      <SignInForm />
      {(offers?.openSignUp || offers?.anonymousLinks) && (
        <div class="session-footer">
          {offers.openSignUp && (
            <p class="session-aside">
              New here? <a href={href("/sign-up", { next })}>Create an account</a>
            </p>
          )}
          {offers.anonymousLinks && (
            <p class="session-aside">
              <a href={href("/shorten")}>Shorten a link without an account</a>
            </p>
          )}
        </div>
      )}
    </Page>
  );
}
