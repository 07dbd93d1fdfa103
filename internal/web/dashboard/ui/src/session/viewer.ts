import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { InstallationOffersFragment, OwnUserFragment, Role, Scope } from "../api/operations";

export interface Viewer {
  user: OwnUserFragment;
  installation: InstallationOffersFragment;
  /** This is `noWorkspace` for a user who belongs to none. */
  workspace: { id: string; name: string; suspended: boolean; requiresSecondFactor: boolean };
  /** True while an admin acts in the workspace of anonymous links, which has no members. */
  managesAnonymous: boolean;
  needsSecondFactor: boolean;
  memberships: { role: Role; workspace: { id: string; name: string } }[];
  admin: boolean;
  canCreateWorkspace: boolean;
  can: (scope: Scope) => boolean;
  /** Asks again, as after a rename. If the user has left the workspace, another takes its place. */
  reload: () => void;
}

export const noWorkspace: Viewer["workspace"] = {
  id: "",
  name: "No workspace",
  suspended: false,
  requiresSecondFactor: false,
};

export const ViewerContext = createContext<Viewer | null>(null);

export function useViewer(): Viewer {
  const viewer = useContext(ViewerContext);
  if (!viewer) throw new Error("useViewer was called on a page that needs no sign-in.");
  return viewer;
}
