import { Link2, SearchX, Upload } from "lucide-preact";
import type { JSX } from "preact";
import type { ListedLinkFragment } from "../api/operations";
import { useVerifiedHosts } from "../api/useVerifiedHosts";
import { Button } from "../kit/Button";
import { ButtonLink } from "../kit/ButtonLink";
import { Empty } from "../kit/Empty";
import { href, useSearch } from "../kit/navigation";
import { Page } from "../kit/Page";
import { Paged } from "../kit/Paged";
import { useViewer } from "../session/viewer";
import { LinkList } from "./LinkList";
import { LinkToolbar } from "./LinkToolbar";
import { filterOf, isFiltered, noFilters, orderOf } from "./listing";
import { ShortenForm } from "./ShortenForm";
import { useLinks } from "./useLinks";
import "./links.css";

export function LinksPage(): JSX.Element {
  const canCreate = useViewer().can("CREATE_LINKS");
  const [search, setSearch] = useSearch();
  const filter = filterOf(search);
  const orderBy = orderOf(search);
  const filtered = isFiltered(filter);
  const { pages, edits } = useLinks(filter, orderBy);
  const domains = useVerifiedHosts().hosts;

  function showOnTop(link: ListedLinkFragment): void {
    if (filtered || orderBy !== "NEWEST") setSearch({ ...noFilters, sort: undefined });
    else if (!pages.data || pages.loading) pages.reload();
    else pages.change((links) => [link, ...links]);
  }

  const empty = filtered ? (
    <NoMatches onClear={() => setSearch(noFilters)} />
  ) : (
    <NoLinks canCreate={canCreate} />
  );
  return (
    <Page title="Links">
      {canCreate && <ShortenForm domains={domains} onCreated={showOnTop} />}
      <LinkToolbar domains={domains} />
      <Paged pages={pages} empty={empty}>
        {(links) => <LinkList links={links} pages={pages} filter={filter} edits={edits} />}
      </Paged>
    </Page>
  );
}

function NoMatches({ onClear }: { onClear: () => void }): JSX.Element {
  return (
    <Empty
      icon={SearchX}
      title="No links match"
      action={<Button onClick={onClear}>Clear search and filters</Button>}
    >
      A search matches the starts of words. A tag must match exactly, capitals included.
    </Empty>
  );
}

function NoLinks({ canCreate }: { canCreate: boolean }): JSX.Element {
  const action = canCreate && (
    <ButtonLink href={href("/import")} icon={Upload}>
      Import links
    </ButtonLink>
  );
  return (
    <Empty icon={Link2} title="No links yet" action={action}>
      {canCreate
        ? "Paste a URL above to make your first, or bring your links from another shortener."
        : "Links that this workspace's editors make will appear here."}
    </Empty>
  );
}
