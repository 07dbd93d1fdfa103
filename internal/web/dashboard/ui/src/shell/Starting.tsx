import type { VNode } from "preact";
import type { ApiError } from "../api/error";
import { Button } from "../kit/Button";
import { Notice } from "../kit/Notice";
import { Page } from "../kit/Page";
import { useSignOut } from "../session/useSignOut";
import logo from "./logo.svg";
import { PublicFrame } from "./PublicFrame";

/** What shows until it is known who is signed in, and where. */
export function Starting({ error, onRetry }: { error?: ApiError; onRetry: () => void }): VNode {
  const signOut = useSignOut();
  if (!error) {
    return (
      <main class="shell-starting" aria-busy>
        <img src={logo} alt="Loading Hopline" width={40} height={40} />
      </main>
    );
  }
  return (
    <PublicFrame>
      <Page title="Hopline is not available">
        <Notice tone="danger">{error.message}</Notice>
        <Button onClick={onRetry}>Try again</Button>
        <Button tone="quiet" onClick={signOut}>
          Sign out
        </Button>
      </Page>
    </PublicFrame>
  );
}
