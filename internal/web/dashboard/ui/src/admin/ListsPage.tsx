import type { JSX } from "preact";
import { href, useSearch } from "../kit/navigation";
import { Page } from "../kit/Page";
import { Tabs } from "../kit/Tabs";
import { ListEntries } from "./ListEntries";
import { ListSources } from "./ListSources";
import { ProviderBudgets } from "./ProviderBudgets";

const blockList = { view: undefined, label: "Block list", panel: <ListEntries key="block" list="BLOCK" /> };
const views = [
  blockList,
  { view: "allow", label: "Allow list", panel: <ListEntries key="allow" list="ALLOW" /> },
  { view: "sources", label: "Sources", panel: <ListSources /> },
  { view: "providers", label: "Providers", panel: <ProviderBudgets /> },
];

export function ListsPage(): JSX.Element {
  const [search] = useSearch();
  const current = views.find(({ view }) => view === search.view) ?? blockList;
  return (
    <Page title="Block lists" description="Where links may not lead, in any workspace.">
      <Tabs
        label="Lists"
        items={views.map(({ view, label }) => ({
          href: href("/admin/lists", { view }),
          label,
          current: view === current.view,
        }))}
      />
      {current.panel}
    </Page>
  );
}
