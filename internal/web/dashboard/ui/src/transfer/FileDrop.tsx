import { FileUp } from "lucide-preact";
import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { Button } from "../kit/Button";
import { formatBytes } from "../kit/format";
import { useNavigate } from "../kit/navigation";
import { Notice } from "../kit/Notice";
import { Progress } from "../kit/Progress";
import { toast } from "../kit/toast";
import { uploadImport } from "./files";
import { useTransfer } from "./useTransfer";
import "./transfer.css";

export function FileDrop(): VNode {
  const navigate = useNavigate();
  const transfer = useTransfer();
  const picker = useRef<HTMLInputElement>(null);
  const [file, setFile] = useState<File>();
  const [over, setOver] = useState(false);

  function take(files: FileList | null | undefined): void {
    const chosen = files?.[0];
    if (!chosen || transfer.busy) return;
    if (files.length > 1) {
      toast("Import one file at a time.", "error");
      return;
    }
    setFile(chosen);
    void transfer.run(async (signal, onBytes) => {
      navigate(`/import/${await uploadImport(chosen, signal, onBytes)}`);
    });
  }

  function pick(): void {
    if (!picker.current) return;
    take(picker.current.files);
    // Without this, choosing the same file again after fixing it would fire no change event.
    picker.current.value = "";
  }

  function hover(event: DragEvent): void {
    event.preventDefault();
    setOver(event.type === "dragover");
    if (event.type === "drop") take(event.dataTransfer?.files);
  }

  return (
    <>
      <div
        class={over ? "transfer-drop transfer-over" : "transfer-drop"}
        onDragOver={hover}
        onDragLeave={hover}
        onDrop={hover}
      >
        <FileUp size={28} aria-hidden="true" />
        {transfer.busy && file ? (
          <>
            <p class="wrap-anywhere" role="status">
              {transfer.bytes < file.size ? "Uploading" : "Reading"} {file.name} ({formatBytes(file.size)})…
            </p>
            <div class="transfer-progress">
              <Progress label="Upload" value={transfer.bytes} max={file.size} />
            </div>
            <Button onClick={transfer.cancel}>Cancel upload</Button>
          </>
        ) : (
          <>
            <p>
              <strong>Drop a file here</strong>
            </p>
            <p class="muted">
              CSV, Excel (xlsx), JSON or a list of URLs, up to 1 GB. Exports from Bitly, Dub, Kutt, Shlink and
              YOURLS are recognised, and so are the clicks of Shlink, YOURLS and Hopline. Nothing is imported
              until you say so.
            </p>
            <Button tone="primary" onClick={() => picker.current?.click()}>
              Choose a file
            </Button>
          </>
        )}
        <input ref={picker} type="file" aria-label="File to import" hidden onChange={pick} />
      </div>
      {transfer.error && (
        <Notice tone="danger" title="The file was not accepted">
          {transfer.error}
        </Notice>
      )}
    </>
  );
}
