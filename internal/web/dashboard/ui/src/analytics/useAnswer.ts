import { useCallback, useEffect, useRef, useState } from "preact/hooks";
import { toApiError, type ApiError } from "../api/error";
import { useLatest } from "../kit/useLatest";

export interface Answer<T> {
  data: T | undefined;
  /** Beside `data`, it means that a refresh failed. */
  error: ApiError | undefined;
  /** `data` answers an earlier key, and must not look current. */
  stale: boolean;
  /** Loads again at the next chance. However often it is called, loads never overlap and have a rest between them. */
  refresh: () => void;
}

const shortestRest = 2000;
// A load that is slow for the server earns a rest this many times as long.
const restFactor = 4;

/** Runs a load of several requests whenever `key` changes. `last` is the previous answer to the same key. */
export function useAnswer<T>(key: string, load: (signal: AbortSignal, last?: T) => Promise<T>): Answer<T> {
  const [state, setState] = useState<{ key: string; data?: T; error?: ApiError }>({ key });
  const latestLoad = useLatest(load);
  const ask = useRef<(() => void) | null>(null);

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
      timer = window.setTimeout(wake, Math.max(shortestRest, restFactor * (performance.now() - started)));
    }
    function wake(): void {
      busy = false;
      runIfWanted();
    }
    function runIfWanted(): void {
      if (wanted && !busy && !document.hidden) void run();
    }

    ask.current = (): void => {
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

  const refresh = useCallback(() => ask.current?.(), []);
  const stale = state.key !== key;
  return { data: state.data, error: stale ? undefined : state.error, stale, refresh };
}
