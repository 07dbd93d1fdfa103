import type { VNode } from "preact";
import { SessionInstallationDocument } from "../api/operations";
import { useQuery } from "../api/useQuery";
import { Loaded } from "../kit/Loaded";
import { href, useSearch } from "../kit/navigation";
import { Page } from "../kit/Page";
import { SignInChoices } from "./SignInChoices";
import { SignInForm } from "./SignInForm";
import { SignOnLink } from "./SignOnLink";
import { useLeaveWhenSignedIn } from "./useLeaveWhenSignedIn";

export function SignInPage(): VNode | null {
  const leaving = useLeaveWhenSignedIn();
  const [{ next }] = useSearch();
  const query = useQuery(SessionInstallationDocument, leaving ? null : {});
  const offers = query.data?.installation;
  const signUp = offers?.openSignUp && offers.passwords;
  if (leaving) return null;
  return (
    <Page title="Sign in">
      <Loaded query={query}>
        {({ installation }) => (
          <SignInChoices installation={installation} signOn={<SignOnLink next={next} />}>
            <SignInForm />
          </SignInChoices>
        )}
      </Loaded>
      {(signUp || offers?.anonymousLinks) && (
        <div class="session-footer">
          {signUp && (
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
