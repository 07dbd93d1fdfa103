import type { VNode } from "preact";
import { useState } from "preact/hooks";
import {
  ImportPreviewInDocument,
  type ImportColumnsFragment,
  type ImportDetailFragment,
} from "../api/operations";
import { useQuery } from "../api/useQuery";
import { Loaded } from "../kit/Loaded";
import { Notice } from "../kit/Notice";
import { EncodingCard } from "./EncodingCard";
import { ImportForm } from "./ImportForm";

interface Props {
  job: ImportDetailFragment;
  onStarted: (job: ImportDetailFragment) => void;
  onBack?: () => void;
}

/** The form of an import. A file that is not UTF-8 has no columns to show until its encoding is chosen. */
export function ImportSetup(props: Props): VNode {
  const { id, failure, preview, settings } = props.job;
  const [encoding, setEncoding] = useState(settings?.encoding ?? null);
  const undecoded = preview.encodings.length > 0;
  const decoded = useQuery(ImportPreviewInDocument, undecoded && encoding ? { id, encoding } : null);

  function form(columns: ImportColumnsFragment | null | undefined): VNode {
    if (!columns?.columns.length)
      return <Notice tone="danger">Parts of the file are not in this encoding. Choose another.</Notice>;
    return <ImportForm key={columns.columns.join()} {...props} preview={columns} encoding={encoding} />;
  }

  return (
    <>
      {failure && (
        <Notice tone="danger" title="The last run failed">
          {failure}
        </Notice>
      )}
      {undecoded && <EncodingCard readings={preview.encodings} value={encoding} onValue={setEncoding} />}
      {undecoded && encoding && <Loaded query={decoded}>{(result) => form(result.importPreview)}</Loaded>}
      {!undecoded && form(preview)}
    </>
  );
}
