import type { JSX } from "preact";
import { UntrustedProxyDocument } from "../api/operations";
import { useQuery } from "../api/useQuery";
import { Notice } from "../kit/Notice";
import { Time } from "../kit/Time";

export function ProxyNotice(): JSX.Element | null {
  const seenAt = useQuery(UntrustedProxyDocument, {}).data?.untrustedProxySeenAt;
  if (!seenAt) return null;
  return (
    <Notice tone="warn" title="A proxy is not trusted, so all its visitors count as one">
      <p>
        They share the limits, the country and the A/B variant of one address. Add the proxy's address to{" "}
        <code>HOPLINE_TRUSTED_PROXIES</code> and restart, as “Behind a proxy” in{" "}
        <code>docs/operations.md</code> explains.
      </p>
      <p>
        Its forwarded headers were last ignored <Time at={seenAt} ago />. This notice ends a day after that.
      </p>
    </Notice>
  );
}
