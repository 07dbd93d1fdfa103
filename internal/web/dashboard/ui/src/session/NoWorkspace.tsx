import type { VNode } from "preact";
import { Card } from "../kit/Card";
import { Page } from "../kit/Page";
import { useViewer } from "./viewer";
import { WorkspaceForm } from "./WorkspaceForm";

export function NoWorkspace(): VNode {
  if (!useViewer().canCreateWorkspace) {
    return <Page title="You are in no workspace" description="Ask an owner of one for an invitation." />;
  }
  return (
    <Page title="You are in no workspace" description="Create one, or open an invitation to join another.">
      <div class="narrow">
        <Card>
          <WorkspaceForm />
        </Card>
      </div>
    </Page>
  );
}
