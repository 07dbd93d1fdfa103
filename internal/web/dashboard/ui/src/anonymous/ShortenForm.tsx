import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { toApiError } from "../api/error";
import {
  AnonymousQuotaDocument,
  CreateAnonymousLinkDocument,
  type AnonymousQuotaQuery,
} from "../api/operations";
import { noProblems, problemsOf } from "../api/problems";
import { post } from "../api/transport";
import { Button } from "../kit/Button";
import { CopyButton } from "../kit/CopyButton";
import { Form } from "../kit/Form";
import { bareUrl, formatAgo, formatCount, plural } from "../kit/format";
import { TextField } from "../kit/TextField";
import { prepareSolution, takeSolution } from "./solutions";
import "./anonymous.css";

interface MadeLink {
  url: string;
  shortUrl: string;
}

// Calls here carry no token, so that a visitor who is signed in sees the anonymous quota too.
export function ShortenForm(): JSX.Element {
  const [url, setUrl] = useState("");
  const [busy, setBusy] = useState(false);
  const [problems, setProblems] = useState(noProblems);
  const [made, setMade] = useState<MadeLink[]>([]);

  function edit(typed: string): void {
    setUrl(typed);
    prepareSolution();
  }

  async function shorten(): Promise<void> {
    const destination = url.trim();
    if (!destination)
      return setProblems(problemsOf([{ field: ["url"], message: "Paste the address to shorten." }]));
    setBusy(true);
    setProblems(noProblems);
    try {
      const answer = await post(CreateAnonymousLinkDocument, {
        url: destination,
        solution: await takeSolution(),
      });
      const { shortUrl, userErrors } = answer.createAnonymousLink;
      if (!shortUrl) return setProblems(problemsOf(userErrors));
      setMade((earlier) => [{ url: destination, shortUrl }, ...earlier]);
      setUrl((typed) => (typed === url ? "" : typed));
    } catch (thrown) {
      setProblems(problemsOf([{ message: toApiError(thrown).message }]));
    } finally {
      setBusy(false);
    }
  }

  return (
    <div class="stack">
      <Form onSubmit={shorten} problems={problems} shown={["url"]}>
        <TextField
          label="Long URL"
          value={url}
          onValue={edit}
          error={problems.at("url")}
          placeholder="https://example.com/a/long/address"
          inputMode="url"
          autocapitalize="off"
          spellcheck={false}
          autofocus
        />
        <Button type="submit" tone="primary" busy={busy}>
          Shorten
        </Button>
      </Form>
      <p class="muted small" role="status">
        {busy ? "Your browser is doing a short check against abuse…" : <Quota />}
      </p>
      <div aria-live="polite">
        {made.length > 0 && (
          <ul class="anonymous-links" aria-label="Your short links">
            {made.map((link) => (
              <li key={link.shortUrl}>
                <div>
                  <div class="anonymous-short wrap-anywhere">{bareUrl(link.shortUrl)}</div>
                  <div class="muted small truncate">{link.url}</div>
                </div>
                <CopyButton text={link.shortUrl} label={`Copy ${link.shortUrl}`} />
              </li>
            ))}
          </ul>
        )}
      </div>
    </div>
  );
}

// It is mounted anew after each call, and so asks again.
function Quota(): JSX.Element | null {
  const [quota, setQuota] = useState<AnonymousQuotaQuery["quota"]>(null);

  useEffect(() => {
    const control = new AbortController();
    post(AnonymousQuotaDocument, {}, { signal: control.signal }).then(
      (result) => setQuota(result.quota),
      // The form works without the figure, and says so itself when the quota is used up.
      () => undefined,
    );
    return () => control.abort();
  }, []);

  if (!quota || quota.remaining === null || quota.linksPerHour === null) return null;
  return (
    <>
      {formatCount(quota.remaining)} of {plural(quota.linksPerHour, "link")} left this hour.
      {quota.remaining === 0 && quota.resetsAt && ` You can shorten more ${formatAgo(quota.resetsAt)}.`}
    </>
  );
}
