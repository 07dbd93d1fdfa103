import type { VNode } from "preact";
import { useEffect, useErrorBoundary, useLayoutEffect, useState } from "preact/hooks";
import { Card } from "../kit/Card";
import { Failure } from "../kit/Failure";
import { focusFirstField } from "../kit/focus";
import { Loading } from "../kit/Loading";
import { Page } from "../kit/Page";
import type { Match, PageComponent, Route } from "./routes";

const loaded = new Map<string, PageComponent>();

export async function loadPage({ pattern, load }: Pick<Route, "pattern" | "load">): Promise<PageComponent> {
  const page = loaded.get(pattern) ?? (await load());
  loaded.set(pattern, page);
  return page;
}

function Broken({ message }: { message: string }): VNode {
  return (
    <Page title="Something went wrong">
      <Card>
        {/* A browser remembers a failed import, so only a new page load can try again. */}
        <Failure error={{ message }} onRetry={() => location.reload()} />
      </Card>
    </Page>
  );
}

/** Loads and draws a route's page. Give it a key that changes with the path. */
export function LazyPage({ route: { pattern, load, id } }: { route: Match }): VNode {
  const [Content, setContent] = useState(() => loaded.get(pattern));
  const [missing, setMissing] = useState(false);
  const [crash] = useErrorBoundary((error: unknown) => console.error(error)) as [unknown, unknown];

  useEffect(() => {
    loadPage({ pattern, load }).then(
      (page) => setContent(() => page),
      () => setMissing(true),
    );
  }, [pattern, load]);

  useLayoutEffect(focusFirstField, [Content]);

  if (missing)
    return (
      <Broken message="This page's script did not arrive. You may be offline, or Hopline was updated." />
    );
  if (crash)
    return (
      <Broken message="A fault in the dashboard stopped this page. The browser's console has the cause." />
    );
  return Content ? <Content id={id} /> : <Loading rows={4} />;
}
