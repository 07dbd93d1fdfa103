import { Compass, Lock, ShieldCheck, type LucideIcon } from "lucide-preact";
import type { VNode } from "preact";
import { ProxyNotice } from "../admin/ProxyNotice";
import { ButtonLink } from "../kit/ButtonLink";
import { Card } from "../kit/Card";
import { Empty } from "../kit/Empty";
import { Failure } from "../kit/Failure";
import { Loading } from "../kit/Loading";
import { href, usePath } from "../kit/navigation";
import { Page } from "../kit/Page";
import { NoWorkspace } from "../session/NoWorkspace";
import { useViewerSession, type ViewerSession } from "../session/useViewerSession";
import { noWorkspace, useViewer, ViewerContext } from "../session/viewer";
import { Layout } from "./Layout";
import { LazyPage } from "./LazyPage";
import { isInWorkspace, matchRoute, mayOpen } from "./routes";
import { Starting } from "./Starting";

function UnavailablePage(props: { title: string; icon: LucideIcon; reason: string; advice: string }): VNode {
  const home = useViewer().can("READ_LINKS") && <ButtonLink href={href("/")}>Go to your links</ButtonLink>;
  return (
    <Page title={props.title}>
      <Card>
        <Empty icon={props.icon} title={props.reason} action={home}>
          {props.advice}
        </Empty>
      </Card>
    </Page>
  );
}

function SecondFactorNeeded(): VNode {
  const setUp = (
    <ButtonLink tone="primary" href={href("/account")}>
      Set one up
    </ButtonLink>
  );
  return (
    <Page title="Second factor needed">
      <Card>
        <Empty
          icon={ShieldCheck}
          title={`${useViewer().workspace.name} requires a second factor`}
          action={setUp}
        >
          Its members sign in with a code from an authenticator app. You can work here as soon as you have
          one.
        </Empty>
      </Card>
    </Page>
  );
}

function CurrentPage({ addressed, error, reload }: ViewerSession): VNode {
  const viewer = useViewer();
  const path = usePath();
  const route = matchRoute(path);
  if (!route) {
    return (
      <UnavailablePage
        title="Page not found"
        icon={Compass}
        reason="There is nothing at this address"
        advice="Check it for a typing mistake."
      />
    );
  }
  if (isInWorkspace(route)) {
    if (addressed === "loading")
      return error ? <Failure error={error} onRetry={reload} /> : <Loading rows={4} />;
    if (addressed === "foreign") {
      return (
        <UnavailablePage
          title="No access"
          icon={Lock}
          reason="This page is in a workspace that you do not belong to"
          advice={`You are signed in as ${viewer.user.email}. Ask whoever sent you the address for an invitation. If the workspace was deleted, an owner can recover it on their account’s page.`}
        />
      );
    }
    if (viewer.workspace === noWorkspace) return <NoWorkspace />;
  }
  if (mayOpen(viewer, route)) return <LazyPage key={path} route={route} />;
  if (viewer.needsSecondFactor && isInWorkspace(route)) return <SecondFactorNeeded />;

  const [reason, advice] =
    route.need === "ADMIN"
      ? ["This page is for admins", "Only an admin of this installation can open it."]
      : viewer.workspace.suspended
        ? [
            "This workspace is suspended",
            "Its links are blocked until an admin reinstates it. You can switch to another.",
          ]
        : viewer.managesAnonymous
          ? ["Anonymous links have no such page", "Switch to a workspace that you belong to."]
          : ["Your role does not allow this page", "An owner of this workspace can change your role."];
  return <UnavailablePage title="No access" icon={Lock} reason={reason} advice={advice} />;
}

/** Everything that needs a signed-in user. */
export function Dashboard({ userId }: { userId: string }): VNode {
  const session = useViewerSession(userId);
  const { viewer, error, reload } = session;
  const path = usePath();
  if (!viewer) return <Starting error={error} onRetry={reload} />;
  return (
    <ViewerContext.Provider value={viewer}>
      <Layout>
        {viewer.admin && (path === "/" || path.startsWith("/admin")) && <ProxyNotice />}
        <CurrentPage key={viewer.workspace.id} {...session} />
      </Layout>
    </ViewerContext.Provider>
  );
}
