import { ChartLine, Pencil, SearchX, Tag, Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import {
  FindTagChangeDocument,
  ListTagsDocument,
  RemoveTagDocument,
  type TagChangeStateFragment,
} from "../api/operations";
import { useAction } from "../api/useAction";
import { usePages } from "../api/usePages";
import { useQuery } from "../api/useQuery";
import { ButtonLink } from "../kit/ButtonLink";
import { Card } from "../kit/Card";
import { confirm } from "../kit/confirm";
import { Empty } from "../kit/Empty";
import { formatCount, plural } from "../kit/format";
import { Menu } from "../kit/Menu";
import { href, useSearch } from "../kit/navigation";
import { Page } from "../kit/Page";
import { Paged } from "../kit/Paged";
import { Table } from "../kit/Table";
import { toast } from "../kit/toast";
import { SearchField } from "../links/SearchField";
import { useViewer } from "../session/viewer";
import { RenameTagDialog } from "./RenameTagDialog";
import { TagChangeProgress } from "./TagChangeProgress";
import "./tags.css";

interface Row {
  name: string;
  linkCount: number;
  exact: boolean;
}

export function TagsPage(): JSX.Element {
  const editable = useViewer().can("CHANGE_LINKS");
  const [search, setSearch] = useSearch();
  const prefix = search.q?.trim() || undefined;
  const pages = usePages(ListTagsDocument, { prefix }, (result) => result.tags);
  const found = useQuery(FindTagChangeDocument, {}).data?.runningTagChange;
  const [started, setStarted] = useState<TagChangeStateFragment | null>();
  const running = started === undefined ? found : started;
  const [renaming, setRenaming] = useState<string>();
  const removal = useAction(RemoveTagDocument);

  function announce({ tag, to }: TagChangeStateFragment): void {
    toast(to == null ? `Removed “${tag}”` : `Renamed “${tag}” to “${to}”`, "ok");
    pages.reload();
  }

  function follow(change: TagChangeStateFragment): void {
    if (change.done) announce(change);
    else setStarted(change);
  }

  async function remove({ name, linkCount, exact }: Row): Promise<void> {
    const agreed = await confirm({
      title: `Remove “${name}”?`,
      body: `The tag is taken from ${exact ? "" : "at least "}${plural(linkCount, "link")}. No link is deleted.`,
      action: "Remove",
      danger: true,
    });
    const change = agreed && (await removal.run({ tag: name }))?.change;
    if (change) follow(change);
  }

  const actions = (tag: Row): JSX.Element => (
    <div class="tags-actions">
      <ButtonLink
        small
        tone="quiet"
        icon={ChartLine}
        href={href("/analytics", { tag: tag.name })}
        aria-label={`Analytics for ${tag.name}`}
      >
        Analytics
      </ButtonLink>
      {editable && (
        <Menu
          label={`Actions for ${tag.name}`}
          items={[
            { label: "Rename", icon: Pencil, onSelect: () => setRenaming(tag.name) },
            { label: "Remove", icon: Trash2, danger: true, onSelect: () => void remove(tag) },
          ]}
        />
      )}
    </div>
  );

  return (
    <Page title="Tags" description="Tags group links, for filtering and for analytics.">
      {running && (
        <TagChangeProgress
          key={running.tag}
          change={running}
          onDone={() => {
            setStarted(null);
            announce(running);
          }}
        />
      )}
      <SearchField
        label="Search tags"
        placeholder="Search by the start of a tag"
        value={search.q ?? ""}
        onSearch={(text) => setSearch({ q: text || undefined }, { replace: true })}
      />
      <Paged pages={pages} empty={<NoTags prefix={prefix} />}>
        {(tags) => (
          <Card flush>
            <Table
              label="Tags"
              rows={tags}
              rowKey={(tag) => tag.name}
              columns={[
                { header: "Tag", cell: nameCell },
                {
                  header: "Links",
                  numeric: true,
                  cell: (tag) => formatCount(tag.linkCount) + (tag.exact ? "" : "+"),
                },
              ]}
              actions={actions}
            />
          </Card>
        )}
      </Paged>
      {renaming !== undefined && (
        <RenameTagDialog tag={renaming} onChange={follow} onClose={() => setRenaming(undefined)} />
      )}
    </Page>
  );
}

function nameCell({ name }: Row): JSX.Element {
  return (
    <a class="wrap-anywhere" href={href("/", { tag: name })}>
      {name}
    </a>
  );
}

function NoTags({ prefix }: { prefix: string | undefined }): JSX.Element {
  return prefix ? (
    <Empty icon={SearchX} title="No tags match">
      No tag starts with “{prefix}”. Capitals matter.
    </Empty>
  ) : (
    <Empty icon={Tag} title="No tags yet" action={<ButtonLink href={href("/")}>Go to links</ButtonLink>}>
      A tag appears here once a link carries it.
    </Empty>
  );
}
