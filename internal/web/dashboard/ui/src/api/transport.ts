import type { DocumentTypeDecoration } from "@graphql-typed-document-node/core";
import { ApiError } from "./error";
import { parseExactly } from "./json";

/** A generated document, which carries the types of its result and its variables. */
export type Operation<Result, Variables> = DocumentTypeDecoration<Result, Variables> & { toString(): string };

interface ResponseBody<Result> {
  data?: Result | null;
  errors?: { message: string; extensions?: { code?: string } }[];
}

let clockOffset = 0;

/** The server's time, by its last answer. A token's expiry must not be judged by a wrong local clock. */
export function serverNow(): number {
  return Date.now() + clockOffset;
}

/** Makes a path such as "/graphql" absolute, under the installation's base path. */
export function serverUrl(path: string): string {
  return new URL(`..${path}`, document.baseURI).href;
}

function unreachable(): ApiError {
  return new ApiError("Hopline cannot be reached. Check your connection and try again.", "UNREACHABLE");
}

export async function fetchServer(path: string, init: RequestInit): Promise<Response> {
  try {
    return await fetch(serverUrl(path), init);
  } catch (thrown) {
    throw init.signal?.aborted ? thrown : unreachable();
  }
}

async function read<Result>(response: Response): Promise<ResponseBody<Result>> {
  try {
    return parseExactly(await response.text()) ?? {};
  } catch {
    // A proxy's error page, or an answer that was cut short.
    return {};
  }
}

/** Sends one operation with no credentials but those in `init`. */
export async function post<Result, Variables>(
  operation: Operation<Result, Variables>,
  variables: NoInfer<Variables>,
  init: { headers?: Record<string, string>; signal?: AbortSignal; keepalive?: boolean } = {},
): Promise<Result> {
  const response = await fetchServer("/graphql", {
    ...init,
    method: "POST",
    headers: { ...init.headers, "Content-Type": "application/json" },
    body: JSON.stringify({ query: operation.toString(), variables }),
  });
  const date = Date.parse(response.headers.get("Date") ?? "");
  if (!Number.isNaN(date)) clockOffset = date - Date.now();

  const { data, errors } = await read<Result>(response);
  init.signal?.throwIfAborted();
  const [error] = errors ?? [];
  if (error) throw new ApiError(error.message, error.extensions?.code ?? "INTERNAL", response.status);
  if (data) return data;
  throw new ApiError(
    `Hopline gave no usable answer (HTTP ${response.status}). Try again in a moment.`,
    "UNREACHABLE",
    response.status,
  );
}
