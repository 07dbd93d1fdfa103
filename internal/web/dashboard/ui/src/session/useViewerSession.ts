import { useCallback, useEffect, useMemo, useRef, useState } from "preact/hooks";
import { setCurrentWorkspace, request, workspaceRefusals } from "../api/client";
import { toApiError, type ApiError } from "../api/error";
import {
  AnonymousWorkspaceDocument,
  SessionViewerDocument,
  type SessionViewerQuery,
} from "../api/operations";
import { refresh } from "../api/tokens";
import { cancelConfirmation } from "../kit/confirm";
import { useNavigate, useSearch } from "../kit/navigation";
import { loadPreference, savePreference } from "../kit/preference";
import { clearToasts } from "../kit/toast";
import { useLatest } from "../kit/useLatest";
import { noWorkspace, type Viewer } from "./viewer";

export interface ViewerSession {
  /** Undefined until the first answer. */
  viewer: Viewer | undefined;
  /** The state of the workspace that the URL names. "foreign" means that the viewer is not a member. */
  addressed: "current" | "loading" | "foreign";
  error: ApiError | undefined;
  reload: () => void;
}

type Answer = SessionViewerQuery & { managesAnonymous: boolean };

/**
 * Gets the viewer in the first of `wanted` that they may act in, or else in the server's choice.
 * It names no workspace at first, because naming one that the user is not in is refused outright.
 */
async function fetchViewer(wanted: (string | null)[], signal: AbortSignal): Promise<Answer> {
  const first = await request(SessionViewerDocument, {}, { workspace: null, signal });
  const isJoined = (id: string): boolean =>
    Boolean(first.memberships?.nodes.some((node) => node.workspace.id === id));
  const anonymous =
    first.viewer?.admin && wanted.some((id) => id && !isJoined(id))
      ? (await request(AnonymousWorkspaceDocument, {}, { workspace: null, signal })).anonymousWorkspace?.id
      : undefined;
  const workspace = wanted.find((id) => id && (isJoined(id) || id === anonymous));
  if (!workspace || first.viewer?.workspace?.id === workspace) return { ...first, managesAnonymous: false };
  const named = await request(SessionViewerDocument, {}, { workspace, signal });
  return { ...named, managesAnonymous: workspace === anonymous };
}

/** Follows the address's `workspace` parameter, so navigating is the way to switch workspace. */
export function useViewerSession(userId: string): ViewerSession {
  const navigate = useNavigate();
  const [search, setSearch] = useSearch();
  const named = search.workspace || null;
  const latestNamed = useLatest(named);
  const [answer, setAnswer] = useState<Answer & { asked: string | null }>();
  const [error, setError] = useState<ApiError>();
  const shown = useRef<string | null>(null);
  const running = useRef<AbortController | null>(null);

  const load = useCallback(async (): Promise<void> => {
    running.current?.abort();
    const { signal } = (running.current = new AbortController());
    const asked = latestNamed.current;
    // Each tab keeps its own workspace through a reload, and a new tab starts in the latest.
    const preference = `workspace.${userId}`;
    setError(undefined);
    try {
      const next = await fetchViewer([asked, shown.current ?? loadPreference(preference)], signal);
      if (signal.aborted) return;
      const id = next.viewer?.workspace?.id ?? null;
      setCurrentWorkspace(id);
      if (shown.current && shown.current !== id) {
        // The user is no longer in the workspace of the page that is open.
        if (asked === shown.current) navigate("/");
        clearToasts();
        cancelConfirmation();
      }
      shown.current = id;
      if (id) savePreference(preference, id, { perTab: true });
      setAnswer({ ...next, asked });
    } catch (thrown) {
      if (signal.aborted) return;
      const failure = toApiError(thrown);
      setError(failure);
      // A refresh signs the user out if their account has been suspended.
      if (failure.code === "FORBIDDEN") refresh().catch(() => undefined);
    }
  }, [userId, navigate, latestNamed]);

  const reload = useCallback(() => void load(), [load]);

  useEffect(() => {
    if (!shown.current || (named && named !== shown.current)) reload();
    // An answer about an address that the user has since left must not switch the workspace.
    return () => {
      if (named && named !== shown.current) running.current?.abort();
    };
  }, [named, reload]);

  useEffect(() => {
    // A role may have changed while the user was away.
    const onReturn = (): void => {
      if (!document.hidden) reload();
    };
    document.addEventListener("visibilitychange", onReturn);
    const unsubscribe = workspaceRefusals.subscribe(reload);
    return () => {
      document.removeEventListener("visibilitychange", onReturn);
      unsubscribe();
      running.current?.abort();
    };
  }, [reload]);

  const viewer = useMemo((): Viewer | undefined => {
    if (!answer?.viewer?.user) return undefined;
    const { user, scopes } = answer.viewer;
    const workspace = answer.viewer.workspace ?? noWorkspace;
    const memberships = answer.memberships?.nodes ?? [];
    const { installation, managesAnonymous } = answer;
    const can: Viewer["can"] = (scope) => scopes.includes(scope);
    return { ...answer.viewer, user, installation, workspace, managesAnonymous, memberships, reload, can };
  }, [answer, reload]);

  // An address that was typed without a workspace gains one, so that it can be shared.
  const current = viewer?.workspace.id;
  useEffect(() => {
    if (current && !named) setSearch({ workspace: current }, { replace: true });
  }, [current, named, setSearch]);

  const addressed = !named || named === current ? "current" : answer?.asked === named ? "foreign" : "loading";
  return { viewer, addressed, error, reload };
}
