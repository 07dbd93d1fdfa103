import type { VNode } from "preact";
import { Card } from "../kit/Card";
import { href } from "../kit/navigation";
import { Page } from "../kit/Page";
import { useViewer } from "./viewer";
import { WorkspaceForm } from "./WorkspaceForm";

export function NoWorkspace(): VNode {
  const { canCreateWorkspace } = useViewer();
  return (
    <Page
      title="You are in no workspace"
      description={
        canCreateWorkspace
          ? "Create one, or open an invitation to join another."
          : "Ask an owner of one for an invitation."
      }
    >
      {canCreateWorkspace && (
        <div class="narrow">
          <Card>
            <WorkspaceForm />
          </Card>
        </div>
      )}
      <p class="muted">
        If you have deleted one, you can <a href={href("/account")}>recover it</a> until it is erased.
      </p>
    </Page>
  );
}
