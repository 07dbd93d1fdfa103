import { useLocation } from "preact-iso/router";
import { useCallback } from "preact/hooks";
import { currentWorkspace } from "../api/client";
import { useLatest } from "./useLatest";

export type Search = Record<string, string | undefined>;

interface NavigateOptions {
  replace?: boolean;
}

/** Where the dashboard is served, with a slash at each end. */
export const basePath = new URL(document.baseURI).pathname;

/**
 * The address of a route such as "/links/abc". Parameters that are undefined or empty are left out.
 * It names the current workspace unless it is given another, so it opens the same page for a colleague.
 */
export function href(route: string, query: Search = {}): string {
  const [path = "", given] = route.split(/\?(.*)/);
  const search = new URLSearchParams(given);
  const workspace = query.workspace ?? search.get("workspace") ?? currentWorkspace();
  for (const [name, value] of Object.entries({ ...query, workspace })) {
    if (value) search.set(name, value);
  }
  return basePath + path.replace(/^\/+/, "") + (search.toString() && `?${search.toString()}`);
}

function routeOf(pathname: string): string {
  return `/${pathname.slice(basePath.length)}`;
}

/** The current route, without the base path. */
export function usePath(): string {
  return routeOf(useLocation().path);
}

export function useNavigate(): (path: string, query?: Search, options?: NavigateOptions) => void {
  const latest = useLatest(useLocation());
  return useCallback(
    (path: string, query?: Search, options?: NavigateOptions) =>
      latest.current.route(href(path, query), options?.replace),
    [latest],
  );
}

/** The URL's query, and a function that merges a change into it. */
export function useSearch(): [Search, (change: Search, options?: NavigateOptions) => void] {
  const latest = useLatest(useLocation());
  const change = useCallback(
    (change: Search, options?: NavigateOptions): void => {
      const merged = { ...Object.fromEntries(new URLSearchParams(location.search)), ...change };
      const next = href(routeOf(location.pathname), merged);
      // The fragment may hold the page's token.
      if (next !== location.pathname + location.search)
        latest.current.route(next + location.hash, options?.replace);
    },
    [latest],
  );
  return [useLocation().query, change];
}
