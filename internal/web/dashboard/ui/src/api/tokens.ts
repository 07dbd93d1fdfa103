import { createStore } from "../kit/store";
import { withCookieLock } from "./cookieLock";
import { toApiError } from "./error";
import { RefreshSessionDocument, SignOutDocument, type AccessGrantFragment } from "./operations";
import { post, serverNow } from "./transport";

const renewBeforeMs = 60_000;

/** The signed-in user's id: null when signed out, and undefined until the cookie has been tried. */
export const signedInUser = createStore<string | null | undefined>(undefined);

/** Why the server suspended the user who was signed in. It is kept until someone signs in again. */
export const suspensionReason = createStore<string | undefined>(undefined);

const otherTabs = new BroadcastChannel("hopline-session");
let grant: AccessGrantFragment | null = null;
let refreshing: Promise<void> | undefined;

function setGrant(next: AccessGrantFragment | null): void {
  grant = next;
  if (next) suspensionReason.set(undefined);
  signedInUser.set(next?.user.id ?? null);
}

/** Gets an access token with the cookie. Only the server's refusal signs out; any other failure throws. */
export function refresh(): Promise<void> {
  refreshing ??= withCookieLock(async () => {
    try {
      // With keepalive the browser stores the new cookie even if the page is closed first.
      const { refreshSession } = await post(RefreshSessionDocument, {}, { keepalive: true });
      setGrant(refreshSession.session);
    } catch (thrown) {
      const { code, message } = toApiError(thrown);
      if (code === "FORBIDDEN") {
        suspensionReason.set(message);
        // A suspension has ended the session for good. Signing out only drops its cookie.
        await post(SignOutDocument, {}).catch(() => undefined);
      } else if (code !== "UNAUTHENTICATED") throw thrown;
      setGrant(null);
    }
  }).finally(() => (refreshing = undefined));
  return refreshing;
}

/** Returns the access token, renewed if it expires soon or equals `refused`. Undefined when signed out. */
export async function accessToken(refused?: string): Promise<string | undefined> {
  if (!grant) return undefined;
  const expiring = Date.parse(grant.accessTokenExpiresAt) - serverNow() < renewBeforeMs;
  if (expiring || grant.accessToken === refused) await refresh();
  return grant?.accessToken;
}

export function beginSession(granted: AccessGrantFragment): void {
  setGrant(granted);
  otherTabs.postMessage("began");
}

/** Forgets a session that the server has already ended. */
function forgetSession(): void {
  setGrant(null);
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
  if (data === "ended") setGrant(null);
  // The cookie may now be another user's, so the old session goes even if the new one cannot be had.
  else refresh().catch(() => setGrant(null));
};
