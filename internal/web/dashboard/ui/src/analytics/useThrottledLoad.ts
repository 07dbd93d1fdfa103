import { useCallback, useEffect, useRef, useState } from "preact/hooks";
import { toApiError, type ApiError } from "../api/error";
import { useLatest } from "../kit/useLatest";

export interface ThrottledLoad<T> {
  data: T | undefined;
  /** Beside `data`, it means that a refresh failed. */
  error: ApiError | undefined;
  /** `data` was loaded for an earlier key, and must not look current. */
  stale: boolean;
  /** Asks for another load. However often it is called, loads never overlap and have a pause between them. */
  refresh: () => void;
}

const shortestPauseMs = 2000;
// The pause after a load is this many times the load's duration, so that slow queries run less often.
const pauseFactor = 4;

/** Runs a load of several requests whenever `key` changes. `last` is the previous result for the same key. */
export function useThrottledLoad<T>(
  key: string,
  load: (signal: AbortSignal, last?: T) => Promise<T>,
): ThrottledLoad<T> {
  const [state, setState] = useState<{ key: string; data?: T; error?: ApiError }>({ key });
  const latestLoad = useLatest(load);
  const requestLoad = useRef<(() => void) | null>(null);

  useEffect(() => {
    const abort = new AbortController();
    let last: T | undefined;
    let busy = false;
    let wanted = false;
    let timer: number | undefined;

    async function run(): Promise<void> {
      busy = true;
      wanted = false;
      const started = performance.now();
      let error: ApiError | undefined;
      try {
        last = await latestLoad.current(abort.signal, last);
      } catch (cause) {
        error = toApiError(cause);
      }
      if (abort.signal.aborted) return;
      setState({ key, data: last, error });
      timer = window.setTimeout(
        endPause,
        Math.max(shortestPauseMs, pauseFactor * (performance.now() - started)),
      );
    }
    function endPause(): void {
      busy = false;
      runIfWanted();
    }
    function runIfWanted(): void {
      if (wanted && !busy && !document.hidden) void run();
    }

    requestLoad.current = (): void => {
      wanted = true;
      runIfWanted();
    };
    document.addEventListener("visibilitychange", runIfWanted, { signal: abort.signal });
    void run();
    return (): void => {
      abort.abort();
      clearTimeout(timer);
    };
  }, [key, latestLoad]);

  const refresh = useCallback(() => requestLoad.current?.(), []);
  const stale = state.key !== key;
  return { data: state.data, error: stale ? undefined : state.error, stale, refresh };
}
