import type { VNode } from "preact";
import { DeletedWorkspacesDocument } from "../api/operations";
import { usePages } from "../api/usePages";
import { Card } from "../kit/Card";
import { PagedTable } from "../kit/PagedTable";
import { DeletedBadge } from "./DeletedBadge";
import { DeletedMenu } from "./DeletedMenu";

/** Draws nothing for a user who owns none. */
export function DeletedWorkspacesCard(): VNode | null {
  const pages = usePages(DeletedWorkspacesDocument, {}, (result) => result.deletedWorkspaces);
  if (!pages.data?.length && !pages.error) return null;
  return (
    <Card title="Deleted workspaces" description="You can recover one that you own until it is erased." flush>
      <PagedTable
        label="Deleted workspaces"
        pages={pages}
        empty={<></>}
        rowKey={({ id }) => id}
        columns={[
          {
            header: "Workspace",
            cell: ({ name, erasesAt }) => (
              <div class="row wrap-anywhere">
                {name}
                {erasesAt && <DeletedBadge erasesAt={erasesAt} />}
              </div>
            ),
          },
        ]}
        actions={({ id, name, erasesAt }) =>
          erasesAt && <DeletedMenu kind="workspace" {...{ id, name, erasesAt }} onChanged={pages.reload} />
        }
      />
    </Card>
  );
}
