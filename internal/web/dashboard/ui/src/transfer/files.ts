import { authHeaders, authorizedFetch, serverUrl } from "../api/client";

function readJson(text: string): Record<string, unknown> {
  try {
    return { ...(JSON.parse(text) as object) };
  } catch {
    return {};
  }
}

/** A proxy in front may refuse too, and does not answer with problem+json. */
function refusal(status: number, body: string): Error {
  const { detail } = readJson(body);
  if (typeof detail === "string") return new Error(detail);
  return new Error(
    status === 413
      ? "The file is larger than the server accepts."
      : `The server answered with status ${String(status)}. Try again.`,
  );
}

/** Sends a file's bytes as they are, and resolves to the import's id. Only XMLHttpRequest reports an upload's progress. */
export async function uploadImport(
  file: File,
  signal: AbortSignal,
  onBytes: (sent: number) => void,
): Promise<string> {
  if (file.size > 2 ** 30) throw new Error("The file is larger than 1 GB. Split it.");
  const headers = await authHeaders();
  signal.throwIfAborted();
  const upload = new XMLHttpRequest();
  upload.open("POST", serverUrl(`/api/v1/imports?file_name=${encodeURIComponent(file.name)}`));
  for (const [name, value] of Object.entries(headers)) upload.setRequestHeader(name, value);
  upload.setRequestHeader("Content-Type", "application/octet-stream");
  upload.upload.onprogress = (event: ProgressEvent): void => onBytes(event.loaded);
  signal.addEventListener("abort", () => upload.abort());
  await new Promise((resolve: (event: ProgressEvent) => void) => {
    upload.onloadend = resolve;
    upload.send(file);
  });
  if (upload.status === 0)
    throw new Error(
      `${file.name} could not be sent. Check that it is a readable file and that you are connected.`,
    );
  const { id } = readJson(upload.responseText);
  if (upload.status !== 201 || typeof id !== "string") throw refusal(upload.status, upload.responseText);
  return id;
}

/** Resolves only once the whole file has arrived, so that half of one is never saved. */
export async function fetchFile(
  path: string,
  signal: AbortSignal,
  onBytes: (received: number) => void,
): Promise<Blob> {
  const response = await authorizedFetch(path, { signal });
  if (!response.ok) throw refusal(response.status, await response.text());
  let received = 0;
  const counter = new TransformStream({
    transform(chunk: Uint8Array, next: TransformStreamDefaultController<Uint8Array>): void {
      received += chunk.length;
      onBytes(received);
      next.enqueue(chunk);
    },
  });
  try {
    return await new Response(response.body?.pipeThrough(counter), { headers: response.headers }).blob();
  } catch (cause) {
    throw new Error("The download broke off, so nothing was saved. Try again.", { cause });
  }
}
