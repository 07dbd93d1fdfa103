import { SearchX, Pencil, Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Analytics } from "../analytics/Analytics";
import { DeleteBundleDocument, ReadBundleDocument, type BundleDetailsFragment } from "../api/operations";
import { useAction } from "../api/useAction";
import { useQuery } from "../api/useQuery";
import { Button } from "../kit/Button";
import { confirm } from "../kit/confirm";
import { Empty } from "../kit/Empty";
import { Loaded } from "../kit/Loaded";
import { href, useNavigate, useSearch } from "../kit/navigation";
import { Page } from "../kit/Page";
import { Tabs } from "../kit/Tabs";
import { toast } from "../kit/toast";
import { useViewer } from "../session/viewer";
import { BundleDialog } from "./BundleDialog";
import { BundleLinks } from "./BundleLinks";
import { PublicPage } from "./PublicPage";
import "./bundles.css";

export function BundlePage({ id }: { id: string }): JSX.Element {
  const editable = useViewer().can("CHANGE_LINKS");
  const query = useQuery(ReadBundleDocument, { id });
  const [search] = useSearch();
  const back = { href: href("/bundles"), label: "Bundles" };
  const bundle = query.data?.bundle;

  if (bundle?.id !== id) {
    return (
      <Page title="Bundle" back={back}>
        <Loaded query={bundle ? { ...query, data: undefined } : query}>
          {() => (
            <Empty icon={SearchX} title="Bundle not found">
              It has been deleted, or belongs to another workspace.
            </Empty>
          )}
        </Loaded>
      </Page>
    );
  }

  const analytics = search.view === "analytics";
  const path = `/bundles/${id}`;
  const reload = (): void => query.reload();
  return (
    <Page
      title={bundle.name}
      description={bundle.description ?? undefined}
      back={back}
      actions={editable && <BundleActions bundle={bundle} onChanged={reload} />}
    >
      <Tabs
        label="Bundle"
        items={[
          { href: href(path), label: "Links", current: !analytics },
          { href: href(path, { view: "analytics" }), label: "Analytics", current: analytics },
        ]}
      />
      {analytics ? (
        <Analytics subject={{ kind: "bundle", id }} />
      ) : (
        <>
          <PublicPage bundle={bundle} editable={editable} onChanged={reload} />
          <BundleLinks id={id} shownLinkIds={bundle.shownLinkIds} editable={editable} onChanged={reload} />
        </>
      )}
    </Page>
  );
}

function BundleActions({
  bundle,
  onChanged,
}: {
  bundle: BundleDetailsFragment;
  onChanged: () => void;
}): JSX.Element {
  const navigate = useNavigate();
  const [editing, setEditing] = useState(false);
  const deletion = useAction(DeleteBundleDocument);

  async function remove(): Promise<void> {
    const agreed = await confirm({
      title: `Delete “${bundle.name}”?`,
      body: "The bundle and its public page go. Its links stay, and keep working.",
      action: "Delete",
      danger: true,
    });
    if (!agreed || !(await deletion.run({ id: bundle.id }))) return;
    toast(`Deleted “${bundle.name}”`, "ok");
    navigate("/bundles");
  }

  return (
    <>
      <Button icon={Pencil} onClick={() => setEditing(true)}>
        Edit
      </Button>
      <Button icon={Trash2} busy={deletion.busy} onClick={() => void remove()}>
        Delete
      </Button>
      {editing && <BundleDialog bundle={bundle} onSaved={onChanged} onClose={() => setEditing(false)} />}
    </>
  );
}
