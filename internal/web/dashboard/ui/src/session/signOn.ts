import { serverUrl } from "../api/client";

/** The address that begins single sign-on, and then leads to a route such as "/tags?q=a". */
export function signOnUrl(next?: string): string {
  return serverUrl(`/-/sso/start${next ? `?next=${encodeURIComponent(next)}` : ""}`);
}
