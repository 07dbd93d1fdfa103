import { Check, Copy } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { copy } from "./clipboard";
import { IconButton } from "./IconButton";
import { toast } from "./toast";

const tickMs = 1500;

/** An icon button; `label` is its accessible name. */
export function CopyButton({ text, label = "Copy" }: { text: string; label?: string }): VNode {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), tickMs);
    return () => clearTimeout(timer);
  }, [copied]);

  async function copyText(): Promise<void> {
    const allowed = await copy(text);
    setCopied(allowed);
    if (allowed) toast("Copied");
    else toast("The browser did not allow copying. Select the text and copy it yourself.", "error");
  }

  return <IconButton icon={copied ? Check : Copy} label={label} onClick={() => void copyText()} />;
}
