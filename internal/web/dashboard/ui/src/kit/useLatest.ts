import { useRef } from "preact/hooks";

/** The value of the latest render, for an effect or callback that must not restart when it changes. */
export function useLatest<T>(value: T): { readonly current: T } {
  const latest = useRef(value);
  latest.current = value;
  return latest;
}
