import type { VNode } from "preact";
import { Failure } from "../kit/Failure";
import { Loading } from "../kit/Loading";
import { Notice } from "../kit/Notice";
import { useViewer } from "../session/viewer";
import { ShareButton } from "../sharing/ShareButton";
import { ExportButton } from "./ExportButton";
import { Figures } from "./Figures";
import { LiveClicks } from "./LiveClicks";
import { loadFacts, type Facts, type Subject } from "./subject";
import { Toolbar } from "./Toolbar";
import { useThrottledLoad } from "./useThrottledLoad";
import { useLiveClicks } from "./useLiveClicks";
import { useReport } from "./useReport";
import { useView } from "./useView";

export function Analytics({ subject }: { subject: Subject }): VNode {
  if (!useViewer().can("READ_STATS")) return <Notice>Your role does not allow reading statistics.</Notice>;
  // The key drops all that was loaded about another subject.
  return <SubjectLoader key={JSON.stringify(subject)} subject={subject} />;
}

function SubjectLoader({ subject }: { subject: Subject }): VNode {
  const facts = useThrottledLoad(JSON.stringify(subject), (signal) => loadFacts(subject, signal));
  if (facts.data) return <Panel subject={subject} facts={facts.data} />;
  return facts.error ? <Failure error={facts.error} onRetry={facts.refresh} /> : <Loading rows={6} />;
}

function Panel({ subject, facts }: { subject: Subject; facts: Facts }): VNode {
  const view = useView();
  const load = useReport(subject, facts.since, view);
  const feed = useLiveClicks(subject, facts, load.refresh);
  return (
    <div class="analytics stack">
      <Toolbar view={view} state={feed.state} updating={load.stale}>
        <ExportButton subject={subject} facts={facts} view={view} />
        {subject.kind !== "workspace" && <ShareButton subject={subject} />}
      </Toolbar>
      <Figures load={load} view={view} facts={facts} />
      <LiveClicks feed={feed} zone={view.zone} filter={view.filter} showLink={subject.kind !== "link"} />
    </div>
  );
}
