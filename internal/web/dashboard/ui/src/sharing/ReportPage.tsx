import { Unlink } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Figures } from "../analytics/Figures";
import type { SharedSubject } from "../analytics/subject";
import { Toolbar } from "../analytics/Toolbar";
import { useReport } from "../analytics/useReport";
import { useThrottledLoad } from "../analytics/useThrottledLoad";
import { useView } from "../analytics/useView";
import { OpenReportDocument } from "../api/operations";
import { post } from "../api/transport";
import { Button } from "../kit/Button";
import { Card } from "../kit/Card";
import { Empty } from "../kit/Empty";
import { Failure } from "../kit/Failure";
import { Form } from "../kit/Form";
import { Loading } from "../kit/Loading";
import { Page } from "../kit/Page";
import { TextField } from "../kit/TextField";
import { useFragmentToken } from "../session/useFragmentToken";

/** A shared report. Its requests carry no credentials, so a member sees what anyone would. */
export function ReportPage(): VNode {
  const token = useFragmentToken();
  return <Gate key={token} token={token} />;
}

function Gate({ token }: { token: string }): VNode {
  const [typed, setTyped] = useState("");
  const [{ password, tries }, setAttempt] = useState({ password: "", tries: 0 });
  const { data, error, stale, refresh } = useThrottledLoad(String(tries), (signal) =>
    post(OpenReportDocument, { token, password }, { signal }),
  );

  if (data?.openReport) {
    const { name, since, ...shows } = data.openReport;
    return (
      <Page title={name} description="A shared report">
        <Report subject={{ kind: "report", token, password, ...shows }} since={since} />
      </Page>
    );
  }
  if (data) {
    return (
      <Page title="Shared report">
        <Card>
          <Empty icon={Unlink} title="This report is not available">
            It may have expired or been revoked. Ask whoever sent it for a new address.
          </Empty>
        </Card>
      </Page>
    );
  }
  if (tries === 0 && error?.code !== "FORBIDDEN")
    return error ? <Failure error={error} onRetry={refresh} /> : <Loading rows={6} />;
  return (
    <div class="shell-public-main shell-public-card">
      <Page title="This report needs a password">
        <Form onSubmit={() => setAttempt({ password: typed, tries: tries + 1 })}>
          <TextField
            label="Password"
            type="password"
            autocomplete="off"
            required
            autofocus
            value={typed}
            onValue={setTyped}
            error={tries > 0 ? error?.message : undefined}
          />
          <Button type="submit" tone="primary" busy={stale}>
            Open
          </Button>
        </Form>
      </Page>
    </div>
  );
}

function Report({ subject, since }: { subject: SharedSubject; since: string }): VNode {
  const view = useView();
  const load = useReport(subject, since, view);
  return (
    <div class="analytics stack">
      <Toolbar view={view} updating={load.stale} />
      <Figures load={load} view={view} />
    </div>
  );
}
