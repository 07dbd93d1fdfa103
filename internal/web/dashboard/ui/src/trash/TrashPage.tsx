import { Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { ListTrashDocument } from "../api/operations";
import { usePages } from "../api/usePages";
import { Empty } from "../kit/Empty";
import { Page } from "../kit/Page";
import { Paged } from "../kit/Paged";
import { useReloadOnRecovery } from "./actions";
import { TrashList } from "./TrashList";

export function TrashPage(): JSX.Element {
  const pages = usePages(ListTrashDocument, {}, (result) => result.trashedLinks);
  useReloadOnRecovery(pages.reload);
  return (
    <Page
      title="Trash"
      description="A deleted link waits here until it is erased. Recovering it brings back its codes, settings, history and clicks."
    >
      <Paged pages={pages} empty={<Empty icon={Trash2} title="The trash is empty" />}>
        {(links) => <TrashList links={links} pages={pages} />}
      </Paged>
    </Page>
  );
}
