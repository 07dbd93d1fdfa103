import { useEffect } from "preact/hooks";
import { periodOf } from "./range";
import { loadReport, type Report } from "./report";
import type { SharedSubject, Subject } from "./subject";
import { useThrottledLoad, type ThrottledLoad } from "./useThrottledLoad";
import type { View } from "./useView";

// A range such as "Last hour" moves with the clock, so the figures reload even when no click arrives.
const refreshEvery = 60_000;

/** Loads what the view asks for. The figures are not stale while only a card's tab is changing. */
export function useReport(
  subject: Subject | SharedSubject,
  since: string,
  view: View,
): ThrottledLoad<Report> {
  const { range, zone, filter, earlier, goal, tabs } = view;
  const key = JSON.stringify([range, zone, filter, earlier, goal]);
  const load = useThrottledLoad<Report & { key: string }>(
    key + JSON.stringify(tabs),
    async (signal, last) => {
      const period = periodOf(range, zone, since, new Date());
      return {
        ...(await loadReport({ subject, period, zone, filter, earlier, goal, tabs }, signal, last)),
        key,
      };
    },
  );
  const { refresh } = load;
  useEffect(() => {
    const timer = setInterval(refresh, refreshEvery);
    return () => clearInterval(timer);
  }, [refresh]);
  return { ...load, stale: load.stale && load.data?.key !== key };
}
