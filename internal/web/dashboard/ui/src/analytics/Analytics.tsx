import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { Failure } from "../kit/Failure";
import { Loading } from "../kit/Loading";
import { Notice } from "../kit/Notice";
import { useViewer } from "../session/viewer";
import { Breakdowns } from "./Breakdowns";
import { LimitNotice } from "./LimitNotice";
import { LiveClicks } from "./LiveClicks";
import { Overview } from "./Overview";
import { periodOf } from "./range";
import { isLimit, loadReport, type Report } from "./report";
import { loadFacts, type Facts, type Subject } from "./subject";
import { Toolbar } from "./Toolbar";
import { useThrottledLoad } from "./useThrottledLoad";
import { useLiveClicks } from "./useLiveClicks";
import { useView } from "./useView";
import { ZoneNotice } from "./ZoneNotice";
import "./analytics.css";

// A range such as "Last hour" moves with the clock, so the figures reload even when no click arrives.
const refreshEvery = 60_000;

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
  const { range, zone, filter } = view;
  const { data, error, stale, refresh } = useThrottledLoad<Report>(
    JSON.stringify([range, zone, filter]),
    (signal, last) =>
      loadReport(
        { subject, zone, filter, period: periodOf(range, zone, facts.createdAt, new Date()) },
        signal,
        last,
      ),
  );
  const feed = useLiveClicks(subject, facts, refresh);
  useEffect(() => {
    const timer = setInterval(refresh, refreshEvery);
    return (): void => {
      clearInterval(timer);
    };
  }, [refresh]);

  const limit = isLimit(error) ? error : stale ? undefined : data?.limit;
  return (
    <div class="analytics stack">
      <Toolbar view={view} state={feed.state} updating={stale} />
      {view.badRange && (
        <Notice tone="warn">The range in this address is not valid, so these are the last 30 days.</Notice>
      )}
      <ZoneNotice view={view} />
      {limit && <LimitNotice limit={limit} figures={error ? undefined : data?.figures} view={view} />}
      {error && !isLimit(error) && <Failure error={error} onRetry={refresh} />}
      {!data && !error && <Loading rows={6} />}
      {data && (
        <div class="analytics-figures stack" aria-busy={stale} data-stale={stale || error !== undefined}>
          <Overview report={data} importedClicks={facts.importedClicks} />
          <Breakdowns report={data} variants={facts.variants} view={view} />
        </div>
      )}
      <LiveClicks feed={feed} zone={zone} filter={filter} showLink={subject.kind !== "link"} />
    </div>
  );
}
