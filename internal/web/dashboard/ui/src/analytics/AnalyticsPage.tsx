import type { VNode } from "preact";
import { useSearch } from "../kit/navigation";
import { Page } from "../kit/Page";
import { useViewer } from "../session/viewer";
import { Analytics } from "./Analytics";
import { TagChoice } from "./TagChoice";

export function AnalyticsPage(): VNode {
  const { workspace } = useViewer();
  const [{ tag = "" }, change] = useSearch();
  return (
    <Page
      title="Analytics"
      description={
        tag
          ? `Clicks on the links that now carry the tag “${tag}”.`
          : `Clicks on every link in ${workspace.name}.`
      }
      actions={
        <div class="analytics-tag">
          <TagChoice
            tag={tag}
            onTag={(next) => {
              change({ tag: next || undefined });
            }}
          />
        </div>
      }
    >
      <Analytics subject={tag ? { kind: "tag", tag } : { kind: "workspace" }} />
    </Page>
  );
}
