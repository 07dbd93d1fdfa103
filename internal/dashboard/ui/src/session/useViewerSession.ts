import { useCallback, useEffect, useMemo, useRef, useState } from "preact/hooks";
import { actIn, request, workspaceRefusals } from "../api/client";
import { toApiError, type ApiError } from "../api/error";
import { SessionViewerDocument, type SessionViewerQuery } from "../api/operations";
import { cancelConfirmation } from "../kit/confirm";
import { useNavigate } from "../kit/navigation";
import { clearToasts, toast } from "../kit/toast";
import type { Viewer } from "./viewer";
import { lastWorkspace, rememberWorkspace } from "./workspaceChoice";

interface ViewerSession {
  /** Undefined until the first answer. */
  email: string | undefined;
  /** Also undefined for a user who belongs to no workspace. */
  viewer: Viewer | undefined;
  error: ApiError | undefined;
  reload: () => void;
  /** Switches to that workspace's links. A failure is told in a toast. */
  enter: (workspaceId: string) => Promise<void>;
}

/** Names no workspace at first, because naming one that the user has left is refused outright. */
async function fetchViewer(wanted: string | null, signal: AbortSignal): Promise<SessionViewerQuery> {
  const first = await request(SessionViewerDocument, {}, { workspace: null, signal });
  const member = first.memberships?.nodes.some(({ workspace }) => workspace.id === wanted);
  if (!member || first.viewer?.workspace?.id === wanted) return first;
  return request(SessionViewerDocument, {}, { workspace: wanted, signal });
}

export function useViewerSession(userId: string): ViewerSession {
  const navigate = useNavigate();
  const [answer, setAnswer] = useState<SessionViewerQuery>();
  const [error, setError] = useState<ApiError>();
  const shown = useRef<string | null>(null);
  const wanted = useRef<string | null>(null);
  const running = useRef<AbortController | null>(null);

  const load = useCallback(async (): Promise<ApiError | undefined> => {
    running.current?.abort();
    const { signal } = (running.current = new AbortController());
    setError(undefined);
    try {
      const next = await fetchViewer(wanted.current ?? lastWorkspace(userId), signal);
      if (signal.aborted) return;
      const id = next.viewer?.workspace?.id ?? null;
      if (shown.current && shown.current !== id) {
        // The old address may name a link or a filter of the other workspace.
        navigate("/");
        clearToasts();
        cancelConfirmation();
      }
      shown.current = wanted.current = id;
      if (id) rememberWorkspace(userId, id);
      actIn(id);
      setAnswer(next);
    } catch (thrown) {
      if (signal.aborted) return;
      wanted.current = shown.current;
      const failure = toApiError(thrown);
      setError(failure);
      return failure;
    }
  }, [userId, navigate]);

  const reload = useCallback(() => void load(), [load]);

  const enter = useCallback(
    async (workspaceId: string): Promise<void> => {
      wanted.current = workspaceId;
      const failure = await load();
      if (failure) toast(failure.message, "error");
    },
    [load],
  );

  useEffect(() => {
    // A role may have changed while the user was away.
    const onReturn = (): void => {
      if (!document.hidden) reload();
    };
    reload();
    document.addEventListener("visibilitychange", onReturn);
    const unsubscribe = workspaceRefusals.subscribe(reload);
    return () => {
      document.removeEventListener("visibilitychange", onReturn);
      unsubscribe();
      running.current?.abort();
    };
  }, [reload]);

  const viewer = useMemo((): Viewer | undefined => {
    if (!answer?.viewer?.user || !answer.viewer.workspace) return undefined;
    const { user, workspace, admin, scopes } = answer.viewer;
    const memberships = answer.memberships?.nodes ?? [];
    return { user, workspace, admin, memberships, reload, can: (scope) => scopes.includes(scope) };
  }, [answer, reload]);

  return { email: answer?.viewer?.user?.email, viewer, error, reload, enter };
}
