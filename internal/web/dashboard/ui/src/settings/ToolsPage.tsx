import { Bookmark } from "lucide-preact";
import type { VNode } from "preact";
import { serverUrl } from "../api/transport";
import { ButtonLink } from "../kit/ButtonLink";
import { Card } from "../kit/Card";
import { CopyButton } from "../kit/CopyButton";
import { href } from "../kit/navigation";
import { Page } from "../kit/Page";
import { toast } from "../kit/toast";
import { ShareXCard } from "./ShareXCard";
import "./settings.css";

const addresses = [
  ["Shlink apps", ""],
  ["YOURLS apps", "/yourls-api.php"],
  ["Assistants (MCP)", "/-/mcp"],
] as const;

export function ToolsPage(): VNode {
  return (
    <Page title="Tools" description="Shorten links from your browser, your desktop and other apps.">
      <BookmarkletCard />
      <ShareXCard />
      <Card
        title="Other apps"
        description={
          <>
            Give the app its address from this list, and an <a href={href("/settings/keys")}>API key</a>. A
            YOURLS app calls the key a signature.
          </>
        }
      >
        <dl class="settings-facts settings-record">
          {addresses.map(([app, path]) => (
            <Address key={app} app={app} url={serverUrl(path || "/").replace(/\/$/, "")} />
          ))}
        </dl>
      </Card>
    </Page>
  );
}

function Address({ app, url }: { app: string; url: string }): VNode {
  return (
    <>
      <dt>{app}</dt>
      <dd>
        <span class="mono">{url}</span>
        <CopyButton text={url} label={`Copy the address for ${app}`} />
      </dd>
    </>
  );
}

/** It runs inside other people's pages, so it holds no key. It only opens the editor, which saves nothing unasked. */
function bookmarklet(): string {
  const editor = JSON.stringify(new URL(href("/links/new"), location.href).href);
  const script = `void open(${editor}+"&"+new URLSearchParams({url:location.href,title:document.title}),"_blank","noopener")`;
  // A browser decodes the address before it runs it.
  return `javascript:${script.replaceAll("%", "%25")}`;
}

function BookmarkletCard(): VNode {
  function explain(event: MouseEvent): void {
    event.preventDefault();
    toast("Drag it to your bookmarks bar, and click it there.");
  }

  return (
    <Card
      title="Bookmarklet"
      description="Drag this to your bookmarks bar, or copy it into a new bookmark. On any page, it opens a new link to that page in this workspace."
    >
      <div class="row">
        <ButtonLink icon={Bookmark} href={bookmarklet()} onClick={explain}>
          Shorten with Hopline
        </ButtonLink>
        <CopyButton text={bookmarklet()} label="Copy the bookmarklet" />
      </div>
    </Card>
  );
}
