import { createStore } from "../kit/store";
import { ApiError } from "./error";
import { accessToken, signedInUser } from "./tokens";
import { post, fetchServer, type Operation } from "./transport";

export { ApiError } from "./error";
export { serverUrl, type Operation } from "./transport";

type HeaderMap = Record<string, string>;

interface RequestOptions {
  signal?: AbortSignal;
  /** The workspace to act in, if it is not the current one. Null leaves the choice to the server. */
  workspace?: string | null;
}

/** Counts the 403 answers for the current workspace, which come once the user is removed from it. */
export const workspaceRefusals = createStore(0);

let workspaceId: string | null = null;
signedInUser.subscribe(() => (workspaceId = null));

export function currentWorkspace(): string | null {
  return workspaceId;
}

export function setCurrentWorkspace(workspace: string | null): void {
  workspaceId = workspace;
}

async function credentials(workspace: string | null, refused?: HeaderMap): Promise<HeaderMap> {
  const user = signedInUser.get();
  const token = await accessToken(refused?.Authorization?.replace("Bearer ", ""));
  // What one user asked for must never be sent as another, or as nobody.
  if (signedInUser.get() !== user)
    throw new ApiError("Your session has ended. Sign in again.", "UNAUTHENTICATED");
  if (!token) return {};
  return { Authorization: `Bearer ${token}`, ...(workspace && { "Hopline-Workspace": workspace }) };
}

export function authHeaders(): Promise<HeaderMap> {
  return credentials(workspaceId);
}

/** Runs an operation as the signed-in user, if there is one. Throws ApiError. */
export async function request<Result, Variables>(
  operation: Operation<Result, Variables>,
  variables: NoInfer<Variables>,
  { signal, workspace = workspaceId }: RequestOptions = {},
): Promise<Result> {
  const headers = await credentials(workspace);
  try {
    return await post(operation, variables, { headers, signal });
  } catch (thrown) {
    if (!(thrown instanceof ApiError) || !headers.Authorization) throw thrown;
    if (thrown.status === 403 && workspace && workspace === workspaceId) {
      workspaceRefusals.set(workspaceRefusals.get() + 1);
    }
    if (thrown.status !== 401) throw thrown;
    // A 401 comes before any field runs, so even a mutation is safe to repeat.
    return post(operation, variables, { headers: await credentials(workspace, headers), signal });
  }
}

/** Fetches a path of the REST API as the signed-in user. The caller checks the response's status. */
export async function authorizedFetch(path: string, init: RequestInit = {}): Promise<Response> {
  const workspace = workspaceId;
  const send = (headers: HeaderMap): Promise<Response> =>
    fetchServer(path, { ...init, headers: { ...Object.fromEntries(new Headers(init.headers)), ...headers } });
  const headers = await credentials(workspace);
  const response = await send(headers);
  if (response.status !== 401 || !headers.Authorization) return response;
  return send(await credentials(workspace, headers));
}
