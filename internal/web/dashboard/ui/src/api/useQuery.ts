import { useCallback, useEffect, useState } from "preact/hooks";
import { useLatest } from "../kit/useLatest";
import { request, type Operation } from "./client";
import { toApiError, type ApiError } from "./error";

export interface Query<T> {
  data: T | undefined;
  error: ApiError | undefined;
  /** True for the first load, new variables and a reload, but not for a poll. */
  loading: boolean;
  reload: () => void;
}

interface Outcome<T> {
  key?: string;
  attempt?: number;
  data?: T;
  error?: ApiError;
}

/**
 * Runs a query, and again when its variables change in value; null skips it. The old data stays while
 * new variables load, and through a failed poll or reload, but goes if the new variables fail.
 */
export function useQuery<Result, Variables>(
  operation: Operation<Result, Variables>,
  variables: NoInfer<Variables> | null,
  { pollMs }: { pollMs?: number } = {},
): Query<Result> {
  const key = variables === null ? undefined : JSON.stringify(variables) + operation.toString();
  const latest = useLatest({ operation, variables });
  const [attempt, setAttempt] = useState(0);
  const [outcome, setOutcome] = useState<Outcome<Result>>({});
  const loading = key !== undefined && (outcome.key !== key || outcome.attempt !== attempt);

  const load = useCallback(
    async (signal: AbortSignal): Promise<void> => {
      const { operation, variables } = latest.current;
      if (variables === null) return setOutcome({});
      try {
        const data = await request(operation, variables, { signal });
        if (!signal.aborted) setOutcome({ key, attempt, data });
      } catch (thrown) {
        if (signal.aborted) return;
        const error = toApiError(thrown);
        setOutcome((old) => ({ key, attempt, error, data: old.key === key ? old.data : undefined }));
      }
    },
    [key, attempt, latest],
  );

  useEffect(() => {
    const control = new AbortController();
    void load(control.signal);
    return () => control.abort();
  }, [load]);

  // Each outcome schedules the next poll, so that slow answers never pile up.
  useEffect(() => {
    if (!pollMs || loading || key === undefined) return;
    const control = new AbortController();
    const poll = (): void => {
      if (!document.hidden) return void load(control.signal);
      document.addEventListener("visibilitychange", poll, { once: true, signal: control.signal });
    };
    const timer = setTimeout(poll, pollMs);
    return () => {
      clearTimeout(timer);
      control.abort();
    };
  }, [pollMs, loading, key, load, outcome]);

  const reload = useCallback(() => setAttempt((count) => count + 1), []);
  return {
    data: key === undefined ? undefined : outcome.data,
    error: loading || key === undefined ? undefined : outcome.error,
    loading,
    reload,
  };
}
