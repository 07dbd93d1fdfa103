import { useEffect, useRef, useState } from "preact/hooks";
import { AnalyticsLiveClicksDocument, type AnalyticsClickFragment } from "../api/operations";
import { useSubscription } from "../api/useSubscription";
import { tagOf, type Facts, type Subject } from "./subject";

export interface Feed {
  state: "connecting" | "live" | "failed";
  /** Newest first. */
  clicks: AnalyticsClickFragment[];
}

// More are kept than are shown, so that a filter still finds some.
const kept = 200;
// A busy link sends thousands a second, which are drawn together.
const drawEvery = 300;

export function useLiveClicks(subject: Subject, facts: Facts, onClicks: () => void): Feed {
  const [clicks, setClicks] = useState<AnalyticsClickFragment[]>([]);
  const cursor = useRef(facts.cursor);
  const recent = useRef<AnalyticsClickFragment[]>([]);
  const timer = useRef<number | undefined>(undefined);

  const { state } = useSubscription(
    AnalyticsLiveClicksDocument,
    JSON.stringify(subject),
    () => ({
      after: cursor.current,
      linkId: subject.kind === "link" ? subject.id : null,
      tag: tagOf(subject),
    }),
    ({ clicks: click }) => {
      cursor.current = click.cursor;
      if (facts.linkIds && !facts.linkIds.has(click.node.linkId)) return;
      recent.current = [click, ...recent.current.slice(0, kept - 1)];
      timer.current ??= window.setTimeout(() => {
        timer.current = undefined;
        setClicks(recent.current);
        onClicks();
      }, drawEvery);
    },
  );
  useEffect(
    () => (): void => {
      clearTimeout(timer.current);
    },
    [],
  );
  return { state, clicks };
}
