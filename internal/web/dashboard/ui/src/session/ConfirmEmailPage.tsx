import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { SessionConfirmEmailDocument } from "../api/operations";
import { useMutation } from "../api/useMutation";
import { Button } from "../kit/Button";
import { ButtonLink } from "../kit/ButtonLink";
import { Form } from "../kit/Form";
import { href } from "../kit/navigation";
import { Page } from "../kit/Page";
import { useFragmentToken } from "./useFragmentToken";
import "./session.css";

/** It waits for a click, so that a mail scanner which opens the link confirms nothing. */
function ConfirmEmail({ token }: { token: string }): VNode {
  const { run, busy, problems } = useMutation(SessionConfirmEmailDocument);
  const [done, setDone] = useState(false);
  if (done) {
    return (
      <Page
        title="Your address is changed"
        description="Your account now has the address that got this link."
      >
        <ButtonLink class="session-submit" href={href("/account")}>
          Go to your account
        </ButtonLink>
      </Page>
    );
  }
  return (
    <Page title="Confirm your new address" description="It takes the place of your account’s old one.">
      <Form onSubmit={async () => setDone((await run({ token })) !== null)} problems={problems}>
        <Button class="session-submit" type="submit" tone="primary" busy={busy}>
          Confirm address
        </Button>
      </Form>
    </Page>
  );
}

export function ConfirmEmailPage(): VNode {
  const token = useFragmentToken();
  return <ConfirmEmail key={token} token={token} />;
}
