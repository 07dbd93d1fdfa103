import { useEffect, useRef, useState } from "preact/hooks";
import { download } from "../kit/download";
import { toast } from "../kit/toast";
import { fetchFile } from "./files";

type Work = (signal: AbortSignal, onBytes: (bytes: number) => void) => Promise<void>;

export interface Transfer {
  busy: boolean;
  bytes: number;
  error: string | undefined;
  run: (work: Work) => Promise<void>;
  cancel: () => void;
}

/** One upload or download at a time, which ends when its page is left. */
export function useTransfer(): Transfer {
  const [busy, setBusy] = useState(false);
  const [bytes, setBytes] = useState(0);
  const [error, setError] = useState<string>();
  const current = useRef<AbortController | null>(null);

  function cancel(): void {
    current.current?.abort();
  }
  useEffect(() => cancel, []);

  async function run(work: Work): Promise<void> {
    if (current.current) return;
    current.current = new AbortController();
    const { signal } = current.current;
    setBusy(true);
    setBytes(0);
    setError(undefined);
    try {
      await work(signal, setBytes);
    } catch (failure) {
      if (!signal.aborted) setError(failure instanceof Error ? failure.message : String(failure));
    } finally {
      current.current = null;
      setBusy(false);
    }
  }

  return { busy, bytes, error, run, cancel };
}

export function downloadAs(path: string, fileName: string): Work {
  return async (signal, onBytes): Promise<void> => {
    const file = await fetchFile(path, signal, onBytes);
    if (file.size === 0) throw new Error("Nothing matches, so there is no file to save.");
    download(file, fileName);
    toast(`Downloaded ${fileName}`);
  };
}
