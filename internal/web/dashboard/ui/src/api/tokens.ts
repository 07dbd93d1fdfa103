import { createStore } from "../kit/store";
import { withCookieLock } from "./cookieLock";
import { toApiError } from "./error";
import { RefreshSessionDocument, SignOutDocument, type AccessGrantFragment } from "./operations";
import { post, serverNow } from "./transport";

const renewBeforeMs = 60_000;

/** The signed-in user's id: null when signed out, and undefined until the cookie has been tried. */
export const signedInUser = createStore<string | null | undefined>(undefined);

/** The server's reason for barring the user who was signed in, until someone signs in again. */
export const barredReason = createStore<string | undefined>(undefined);

const otherTabs = new BroadcastChannel("hopline-session");
let grant: AccessGrantFragment | null = null;
let refreshing: Promise<void> | undefined;

function hold(next: AccessGrantFragment | null): void {
  grant = next;
  if (next) barredReason.set(undefined);
  signedInUser.set(next?.user.id ?? null);
}

/** Trades the cookie for an access token. Only the server's refusal signs out; any other failure throws. */
export function refresh(): Promise<void> {
  refreshing ??= withCookieLock(async () => {
    try {
      // With keepalive the browser stores the new cookie even if the page is closed first.
      const { refreshSession } = await post(RefreshSessionDocument, {}, { keepalive: true });
      hold(refreshSession.session);
    } catch (thrown) {
      const { code, message } = toApiError(thrown);
      if (code === "FORBIDDEN") {
        barredReason.set(message);
        // A suspension has ended the session for good. Signing out only drops its cookie.
        await post(SignOutDocument, {}).catch(() => undefined);
      } else if (code !== "UNAUTHENTICATED") throw thrown;
      hold(null);
    }
  }).finally(() => (refreshing = undefined));
  return refreshing;
}

/** A token that is good for a while and is not the `refused` one, or undefined when signed out. */
export async function accessToken(refused?: string): Promise<string | undefined> {
  if (!grant) return undefined;
  const expiring = Date.parse(grant.accessTokenExpiresAt) - serverNow() < renewBeforeMs;
  if (expiring || grant.accessToken === refused) await refresh();
  return grant?.accessToken;
}

export function beginSession(granted: AccessGrantFragment): void {
  hold(granted);
  otherTabs.postMessage("began");
}

/** Forgets a session that the server has already ended. */
function forgetSession(): void {
  hold(null);
  otherTabs.postMessage("ended");
}

/** Throws if the server was not told: the cookie would sign the user in again on the next load. */
export function signOut(): Promise<void> {
  return withCookieLock(async () => {
    try {
      await post(SignOutDocument, {}, { keepalive: true });
    } catch (thrown) {
      if (toApiError(thrown).code !== "UNAUTHENTICATED") throw thrown;
    }
    forgetSession();
  });
}

otherTabs.onmessage = ({ data }: MessageEvent<unknown>): void => {
  if (data === "ended") hold(null);
  // The cookie may now be another user's, so the old session goes even if the new one cannot be had.
  else refresh().catch(() => hold(null));
};
