import { useEffect, useState } from "preact/hooks";
import { useLatest } from "../kit/useLatest";
import type { Operation } from "./client";
import type { SubscriptionState } from "./socket";

/** Subscribes until `key` changes, calling `variables` for each connection. It retries even when "failed". */
export function useSubscription<Result, Variables extends Record<string, unknown>>(
  operation: Operation<Result, Variables>,
  key: string,
  variables: () => NoInfer<Variables>,
  onData: (result: Result) => void,
): { state: SubscriptionState } {
  const [state, setState] = useState<SubscriptionState>("connecting");
  const latest = useLatest({ key, variables, onData });

  useEffect(() => {
    let ended = false;
    let stop: (() => void) | undefined;
    setState("connecting");
    import("./socket").then(
      ({ subscribe }) => {
        if (ended) return;
        stop = subscribe<Result>(operation.toString(), {
          variables: () => latest.current.variables(),
          onData: (result) => {
            if (latest.current.key === key) latest.current.onData(result);
          },
          onState: setState,
        });
      },
      () => setState("failed"),
    );
    return () => {
      ended = true;
      stop?.();
    };
  }, [operation, key, latest]);

  return { state };
}
