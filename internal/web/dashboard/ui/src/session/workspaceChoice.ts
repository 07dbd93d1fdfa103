import { recall, remember } from "../kit/preference";

export function lastWorkspace(userId: string): string | null {
  return recall(`workspace.${userId}`);
}

/** Each tab keeps its own workspace through a reload, and a new tab starts in the latest. */
export function rememberWorkspace(userId: string, workspaceId: string): void {
  remember(`workspace.${userId}`, workspaceId, { perTab: true });
}
