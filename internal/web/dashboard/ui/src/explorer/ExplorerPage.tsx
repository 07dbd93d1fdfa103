import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { GraphiQL } from "graphiql";
import { Page } from "../kit/Page";
import { useTheme } from "../kit/theme";
import { noWorkspace, useViewer } from "../session/viewer";
import { keepAccessible } from "./accessibility";
import { drafts } from "./drafts";
import { endSubscription, fetcher } from "./fetcher";
import "graphiql/style.css";
import "./explorer.css";

const example = `# Ctrl+Enter runs it.
# Ctrl+Space suggests.
query NewestLinks {
  viewer {
    workspace {
      name
    }
  }
  links(first: 5) {
    totalCount
    nodes {
      shortUrl
      url
      createdAt
    }
  }
}
`;

export function ExplorerPage(): JSX.Element {
  const { workspace } = useViewer();
  const theme = useTheme();
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => (frame.current ? keepAccessible(frame.current) : undefined), []);
  useEffect(() => endSubscription, []);
  return (
    <Page
      title="API explorer"
      description={`Operations run as you${workspace === noWorkspace ? "" : `, in ${workspace.name}`}. Mutations change real data.`}
    >
      <div ref={frame} class="explorer-frame">
        <GraphiQL
          fetcher={fetcher}
          storage={drafts}
          defaultQuery={example}
          forcedTheme={theme}
          isHeadersEditorEnabled={false}
          showPersistHeadersSettings={false}
        />
      </div>
    </Page>
  );
}
