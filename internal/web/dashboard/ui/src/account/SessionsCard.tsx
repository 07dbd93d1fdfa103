import { MonitorSmartphone } from "lucide-preact";
import type { VNode } from "preact";
import {
  EndOtherSessionsDocument,
  EndSessionDocument,
  type SessionRowFragment,
  type SignInMethod,
} from "../api/operations";
import { useAction } from "../api/useAction";
import type { Pages } from "../api/usePages";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { Card } from "../kit/Card";
import { Empty } from "../kit/Empty";
import { formatDateTime } from "../kit/format";
import { PagedTable } from "../kit/PagedTable";
import { Time } from "../kit/Time";
import { toast } from "../kit/toast";
import "../settings/settings.css";

type Session = SessionRowFragment;

const methods: Record<SignInMethod, string> = {
  PASSWORD: "Password",
  SSO: "Single sign-on",
  LINK: "Sign-in link",
};

function nameOf({ browser, operatingSystem }: Session): string {
  return `${browser ?? "Unknown program"}${operatingSystem ? ` on ${operatingSystem}` : ""}`;
}

export function SessionsCard({ pages }: { pages: Pages<Session> }): VNode {
  const endOne = useAction(EndSessionDocument);
  const endOthers = useAction(EndOtherSessionsDocument);

  async function announce(ending: Promise<unknown>, message: string): Promise<void> {
    if (await ending) toast(message);
    pages.reload();
  }

  function actions(session: Session): VNode {
    if (session.current) return <Badge tone="accent">This one</Badge>;
    return (
      <Button
        small
        aria-label={`End the session of ${nameOf(session)} from ${formatDateTime(session.createdAt)}`}
        onClick={() => void announce(endOne.run({ id: session.id }), "Session ended")}
      >
        End
      </Button>
    );
  }

  return (
    <Card
      title="Sessions"
      description="Where you are signed in."
      flush
      actions={
        pages.data?.some(({ current }) => !current) && (
          <Button
            busy={endOthers.busy}
            onClick={() => void announce(endOthers.run({}), "Other sessions ended")}
          >
            End all other sessions
          </Button>
        )
      }
    >
      <PagedTable
        label="Sessions"
        pages={pages}
        empty={<Empty icon={MonitorSmartphone} title="No sessions" />}
        rowKey={(session) => session.id}
        columns={[
          {
            header: "Session",
            cell: (session) => (
              <div class="settings-cell">
                <strong>{nameOf(session)}</strong>
                <span class="muted small">
                  {methods[session.method]} · <Time at={session.createdAt} />
                </span>
              </div>
            ),
          },
          { header: "Last used", wide: true, cell: (session) => <Time at={session.lastUsedAt} ago /> },
          { header: "Expires", wide: true, cell: (session) => <Time at={session.expiresAt} ago /> },
        ]}
        actions={actions}
      />
    </Card>
  );
}
