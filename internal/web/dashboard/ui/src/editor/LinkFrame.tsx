import { CopyPlus, CornerDownRight, Unlink } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { LinkHeaderDocument } from "../api/operations";
import { useQuery } from "../api/useQuery";
import { ButtonLink } from "../kit/ButtonLink";
import { CopyButton } from "../kit/CopyButton";
import { Empty } from "../kit/Empty";
import { Loaded } from "../kit/Loaded";
import { Page } from "../kit/Page";
import { Tabs } from "../kit/Tabs";
import { formatDate, shortName } from "../kit/format";
import { href } from "../kit/navigation";
import { LinkMarks } from "../links/LinkMarks";
import { useViewer } from "../session/viewer";
import { LinkNotices, StatusBadge } from "./LinkState";
import { WebAddress } from "./WebAddress";
import { useReloadOn } from "./useReloadOn";
import "./frame.css";

interface Props {
  id: string;
  tab: "analytics" | "edit" | "qr" | "history";
  /** The header is read again when this changes. */
  revision?: number;
  children: ComponentChildren;
}

export function LinkFrame({ id, tab, revision, children }: Props): JSX.Element {
  const { can } = useViewer();
  const query = useQuery(LinkHeaderDocument, { id });
  useReloadOn(revision, query.reload);
  const link = query.data?.link;
  const back = { href: href("/"), label: "Links" };

  if (!link) {
    return (
      <Page title={link === null ? "Link not found" : "Link"} back={back}>
        <Loaded query={query}>
          {() => (
            <Empty
              icon={Unlink}
              title="There is no such link"
              action={<ButtonLink href={back.href}>See all links</ButtonLink>}
            >
              It was deleted, or belongs to another workspace. A deleted link may still be in the{" "}
              <a href={href("/trash")}>trash</a>.
            </Empty>
          )}
        </Loaded>
      </Page>
    );
  }

  const tabs = [
    ...(can("READ_STATS") ? [{ name: "analytics", path: "", label: "Analytics" }] : []),
    { name: "edit", path: "/edit", label: can("CHANGE_LINKS") ? "Edit" : "Details" },
    { name: "qr", path: "/qr", label: "QR code" },
    { name: "history", path: "/history", label: "History" },
  ];
  return (
    <Page
      title={shortName(link)}
      back={back}
      actions={
        <>
          {can("CREATE_LINKS") && (
            <ButtonLink href={href("/links/new", { from: id })} icon={CopyPlus} tone="quiet">
              Duplicate
            </ButtonLink>
          )}
          <CopyButton text={link.shortUrl} label="Copy short link" />
        </>
      }
    >
      <div class="link-frame-summary">
        <div class="row">
          <StatusBadge status={link.status} />
          <LinkMarks link={link} />
          {link.title && <span class="wrap-anywhere">{link.title}</span>}
        </div>
        <div class="link-frame-destination muted">
          <CornerDownRight size={16} aria-hidden="true" />
          <WebAddress url={link.url} inert={link.status === "BLOCKED"} class="truncate" />
        </div>
        {link.createdBy && (
          <p class="muted small wrap-anywhere">
            Made by {link.createdBy} on {formatDate(link.createdAt)}
          </p>
        )}
      </div>
      <LinkNotices link={link} />
      <Tabs
        label="Link"
        items={tabs.map(({ name, path, label }) => ({
          href: href(`/links/${id}${path}`),
          label,
          current: name === tab,
        }))}
      />
      {children}
    </Page>
  );
}
