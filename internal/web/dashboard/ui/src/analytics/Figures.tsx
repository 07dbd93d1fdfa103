import type { VNode } from "preact";
import { Failure } from "../kit/Failure";
import { Loading } from "../kit/Loading";
import { Notice } from "../kit/Notice";
import { Breakdowns } from "./Breakdowns";
import { causeOf, LimitNotice } from "./LimitNotice";
import { clicks, metricsOf } from "./metric";
import { Overview } from "./Overview";
import { isLimit, type Report } from "./report";
import type { Facts } from "./subject";
import type { ThrottledLoad } from "./useThrottledLoad";
import type { View } from "./useView";
import { ZoneNotice } from "./ZoneNotice";
import "./analytics.css";

interface Props {
  load: ThrottledLoad<Report>;
  view: View;
  /** Absent in a shared report. */
  facts?: Facts;
}

/** All that is below the toolbar, in the dashboard and in a shared report. */
export function Figures({ load: { data, error, stale, refresh }, view, facts }: Props): VNode {
  const limit = isLimit(error) ? error : stale ? undefined : data?.limit;
  const metrics = metricsOf(data?.figures, data?.before);
  const metric = metrics.find(({ key }) => key === view.metric) ?? clicks;
  return (
    <>
      {view.badRange && (
        <Notice tone="warn">The range in this address is not valid, so these are the last 30 days.</Notice>
      )}
      <ZoneNotice view={view} />
      {limit && <LimitNotice limit={limit} figures={error ? undefined : data?.figures} view={view} />}
      {!stale && data?.beforeLimit && (
        <Notice tone="warn">There is no comparison. {causeOf(data.beforeLimit)}</Notice>
      )}
      {error && !isLimit(error) && <Failure error={error} onRetry={refresh} />}
      {!data && !error && <Loading rows={6} />}
      {data && (
        <div class="analytics-figures stack" aria-busy={stale} data-stale={stale || error !== undefined}>
          <Overview
            report={data}
            metrics={metrics}
            metric={metric}
            onMetric={view.setMetric}
            importedClicks={facts?.importedClicks ?? 0}
          />
          <Breakdowns
            report={data}
            metrics={metrics}
            metric={metric}
            variants={facts?.variants ?? []}
            view={view}
          />
        </div>
      )}
    </>
  );
}
