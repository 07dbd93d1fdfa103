import type { JSX } from "preact";
import { Lock } from "lucide-preact";
import { AnonymousOfferDocument } from "../api/operations";
import { useQuery } from "../api/useQuery";
import { ButtonLink } from "../kit/ButtonLink";
import { Card } from "../kit/Card";
import { Empty } from "../kit/Empty";
import { Loaded } from "../kit/Loaded";
import { href } from "../kit/navigation";
import { Page } from "../kit/Page";
import { ShortenForm } from "./ShortenForm";

export function ShortenPage(): JSX.Element {
  const offer = useQuery(AnonymousOfferDocument, {});
  return (
    <Page title="Shorten a link">
      <Loaded query={offer}>
        {({ installation }) =>
          installation.anonymousLinks ? (
            <>
              <Card>
                <ShortenForm />
              </Card>
              <p class="muted small">
                A link made here cannot be changed or looked up later. For that, and for statistics,{" "}
                <a href={href("/sign-in")}>sign in</a>
                {installation.openSignUp && (
                  <>
                    {" "}
                    or <a href={href("/sign-up")}>create an account</a>
                  </>
                )}
                .
              </p>
            </>
          ) : (
            <Card>
              <Empty
                icon={Lock}
                title="Shortening needs an account here"
                action={
                  <ButtonLink tone="primary" href={href("/sign-in")}>
                    Sign in
                  </ButtonLink>
                }
              >
                This installation does not make anonymous links.
              </Empty>
            </Card>
          )
        }
      </Loaded>
    </Page>
  );
}
