import { Layers, Plus } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { ListBundlesDocument, type BundleDetailsFragment } from "../api/operations";
import { usePages } from "../api/usePages";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { Card } from "../kit/Card";
import { Empty } from "../kit/Empty";
import { formatCount } from "../kit/format";
import { href, useNavigate } from "../kit/navigation";
import { Page } from "../kit/Page";
import { Paged } from "../kit/Paged";
import { Table } from "../kit/Table";
import { Time } from "../kit/Time";
import { useViewer } from "../session/viewer";
import { BundleDialog } from "./BundleDialog";
import "./bundles.css";

export function BundlesPage(): JSX.Element {
  const editable = useViewer().can("CHANGE_LINKS");
  const navigate = useNavigate();
  const pages = usePages(ListBundlesDocument, {}, (result) => result.bundles);
  const [creating, setCreating] = useState(false);

  const create = editable && (
    <Button tone="primary" icon={Plus} onClick={() => setCreating(true)}>
      New bundle
    </Button>
  );
  const empty = (
    <Empty icon={Layers} title="No bundles yet">
      Gather a campaign's links to see their clicks together, or to share them on one page.
    </Empty>
  );
  return (
    <Page
      title="Bundles"
      description="Ordered groups of links, with combined analytics and an optional public page."
      actions={create}
    >
      <Paged pages={pages} empty={empty}>
        {(bundles) => (
          <Card flush>
            <Table
              label="Bundles"
              rows={bundles}
              rowKey={(bundle) => bundle.id}
              columns={[
                { header: "Name", cell: nameCell },
                {
                  header: "Page",
                  cell: (bundle) =>
                    bundle.public ? <Badge tone="ok">Public</Badge> : <Badge>Private</Badge>,
                },
                { header: "Changed", wide: true, cell: (bundle) => <Time at={bundle.updatedAt} ago /> },
                {
                  header: "Links",
                  numeric: true,
                  cell: (bundle) => formatCount(bundle.links?.totalCount ?? 0),
                },
              ]}
            />
          </Card>
        )}
      </Paged>
      {creating && (
        <BundleDialog onSaved={(id) => navigate(`/bundles/${id}`)} onClose={() => setCreating(false)} />
      )}
    </Page>
  );
}

function nameCell({ id, name, description }: BundleDetailsFragment): JSX.Element {
  return (
    <div class="wrap-anywhere">
      <a href={href(`/bundles/${id}`)}>{name}</a>
      {description && <div class="bundles-description muted small">{description}</div>}
    </div>
  );
}
