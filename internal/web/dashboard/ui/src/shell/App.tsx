import type { VNode } from "preact";
import { LocationProvider } from "preact-iso/router";
import { useCallback, useEffect, useLayoutEffect, useState } from "preact/hooks";
import { toApiError, type ApiError } from "../api/error";
import { refresh, signedInUser } from "../api/tokens";
import { cancelConfirmation, Confirmation } from "../kit/confirm";
import { basePath, useNavigate, usePath } from "../kit/navigation";
import { useStore } from "../kit/store";
import { clearToasts, Toasts } from "../kit/toast";
import { Dashboard } from "./Dashboard";
import { LazyPage, loadPage } from "./LazyPage";
import { PublicFrame } from "./PublicFrame";
import { matchRoute } from "./routes";
import { Starting } from "./Starting";
import "./shell.css";

signedInUser.subscribe(() => {
  clearToasts();
  cancelConfirmation();
});

const publicShapes: Record<string, "wide" | "page" | undefined> = { "/shorten": "wide", "/report": "page" };

function ToSignIn(): null {
  const path = usePath();
  const navigate = useNavigate();
  useLayoutEffect(() => {
    const asked = path + location.search;
    navigate("/sign-in", { next: asked === "/" ? undefined : asked }, { replace: true });
  }, [path, navigate]);
  return null;
}

function Screen(): VNode {
  const user = useStore(signedInUser);
  const path = usePath();
  const route = matchRoute(path);
  const [error, setError] = useState<ApiError>();

  const restore = useCallback((): void => {
    setError(undefined);
    refresh().catch((thrown: unknown) => setError(toApiError(thrown)));
  }, []);
  useEffect(restore, [restore]);

  useEffect(() => {
    // The page's script loads while the session does. LazyPage reports a failure.
    const route = matchRoute(path);
    if (route) loadPage(route).catch(() => undefined);
    return cancelConfirmation;
  }, [path]);

  if (user === undefined) return <Starting error={error} onRetry={restore} />;
  if (route?.need === "ANYONE") {
    return (
      <PublicFrame shape={publicShapes[route.pattern]}>
        <LazyPage key={`${path} ${user}`} route={route} />
      </PublicFrame>
    );
  }
  return user === null ? <ToSignIn /> : <Dashboard key={user} userId={user} />;
}

export function App(): VNode {
  return (
    <LocationProvider scope={basePath}>
      <Screen />
      <Confirmation />
      <Toasts />
    </LocationProvider>
  );
}
