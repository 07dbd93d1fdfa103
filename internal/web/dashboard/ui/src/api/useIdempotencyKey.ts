import { useRef } from "preact/hooks";

interface Keys {
  /** The same key for as long as the input is the same. */
  keyFor: (input: unknown) => string;
  /** Makes the next call a new one, whatever its input. */
  forget: () => void;
}

/** A call whose answer was lost may have made the link, so sending it again must not make a second. */
export function useIdempotencyKey(): Keys {
  const last = useRef<{ input: string; key: string } | null>(null);
  return {
    keyFor(given) {
      const input = JSON.stringify(given);
      if (last.current?.input !== input) {
        // crypto.randomUUID is missing on plain HTTP.
        last.current = { input, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
      }
      return last.current.key;
    },
    forget() {
      last.current = null;
    },
  };
}
