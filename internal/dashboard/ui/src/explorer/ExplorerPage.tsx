import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { GraphiQL, type GraphiQLProps } from "graphiql";
import { Page } from "../kit/Page";
import { useTheme } from "../kit/theme";
import { useViewer } from "../session/viewer";
import { drafts } from "./drafts";
import { endSubscription, fetcher } from "./fetcher";
import "graphiql/style.css";
import "./explorer.css";

const example = `# Ctrl+Enter runs, and Ctrl+Space suggests.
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
  useEffect(() => endSubscription, []);
  return (
    <Page
      title="API explorer"
      description={`Operations run as you, in ${workspace.name}. Mutations change real data.`}
    >
      <div class="explorer-frame">
        <GraphiQL
          fetcher={fetcher as GraphiQLProps["fetcher"]}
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
