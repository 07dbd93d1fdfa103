import type { VNode } from "preact";
import { Page } from "../kit/Page";
import { SignedInAs } from "./SignedInAs";
import { useSignOut } from "./useSignOut";
import { WorkspaceForm } from "./WorkspaceForm";

interface Props {
  email: string;
  onCreated: (id: string) => Promise<void>;
}

export function NoWorkspace({ email, onCreated }: Props): VNode {
  const signOut = useSignOut();
  return (
    <Page title="You are in no workspace" description="Create one, or open an invitation to join another.">
      <WorkspaceForm onCreated={onCreated} />
      <SignedInAs email={email} onSignOut={signOut} />
    </Page>
  );
}
