import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { QuickShortenDocument, type ListedLinkFragment } from "../api/operations";
import { useIdempotencyKey } from "../api/useIdempotencyKey";
import { useMutation } from "../api/useMutation";
import { AddressField } from "../kit/AddressField";
import { Button } from "../kit/Button";
import { copy } from "../kit/clipboard";
import { CopyButton } from "../kit/CopyButton";
import { Form } from "../kit/Form";
import { shortName } from "../kit/format";
import { href } from "../kit/navigation";
import { SelectField } from "../kit/SelectField";

interface Props {
  domains: string[];
  onCreated: (link: ListedLinkFragment) => void;
}

export function ShortenForm({ domains, onCreated }: Props): JSX.Element {
  const [url, setUrl] = useState("");
  const [domain, setDomain] = useState("");
  const [made, setMade] = useState<{ shortUrl: string; copied: boolean }>();
  const { run, busy, problems, reset } = useMutation(QuickShortenDocument);
  const attempt = useIdempotencyKey();
  const box = useRef<HTMLDivElement>(null);

  function focus(): void {
    box.current?.querySelector("input")?.focus();
  }

  async function shorten(): Promise<void> {
    const input = { url: url.trim(), domain: domain || undefined };
    if (!input.url) return focus();
    setMade(undefined);
    const link = (await run({ input, idempotencyKey: attempt.keyFor(input) }))?.link;
    if (!link) return;
    attempt.forget();
    setUrl((typed) => (typed === url ? "" : typed));
    onCreated(link);
    setMade({ shortUrl: link.shortUrl, copied: await copy(link.shortUrl) });
    focus();
  }

  return (
    <div class="links-shorten panel" ref={box}>
      <Form onSubmit={shorten} problems={problems} shown={["url", "domain"]}>
        <div class="links-shorten-fields">
          <AddressField
            label="URL to shorten"
            hideLabel
            placeholder="Paste a long URL and press Enter"
            autofocus
            value={url}
            onValue={(text) => {
              setUrl(text);
              reset();
            }}
            error={problems.at("url")}
          />
          {domains.length > 0 && (
            <SelectField
              label="Short link's domain"
              hideLabel
              value={domain}
              onValue={setDomain}
              options={[
                { value: "", label: location.hostname },
                ...domains.map((host) => ({ value: host, label: host })),
              ]}
              error={problems.at("domain")}
            />
          )}
          <Button type="submit" tone="primary" busy={busy}>
            Shorten
          </Button>
        </div>
      </Form>
      <div class="links-shorten-foot small">
        <span role="status" class="links-made wrap-anywhere">
          {made && (
            <span>
              {made.copied ? "Copied" : "Created"} <strong>{shortName(made)}</strong>
            </span>
          )}
          {made?.copied === false && <CopyButton text={made.shortUrl} label="Copy the new link" />}
        </span>
        <span class="links-shorten-more">
          <a href={href("/links/campaign", { url: url.trim() || undefined })}>New campaign</a>
          <a href={href("/links/new", { url: url.trim() || undefined })}>More options</a>
        </span>
      </div>
    </div>
  );
}
