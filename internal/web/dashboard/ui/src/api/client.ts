import { createStore } from "../kit/store";
import { ApiError } from "./error";
import { accessToken, signedInUser } from "./tokens";
import { post, reach, type Operation } from "./transport";

export { ApiError } from "./error";
export { serverUrl, type Operation } from "./transport";

type HeaderMap = Record<string, string>;

interface RequestOptions {
  signal?: AbortSignal;
  /** Acts there in place of the chosen workspace. Null leaves the choice to the server. */
  workspace?: string | null;
}

/** Counts the requests that were refused the chosen workspace, as after the user's removal from it. */
export const workspaceRefusals = createStore(0);

let chosenWorkspace: string | null = null;
signedInUser.subscribe(() => (chosenWorkspace = null));

export function actingIn(): string | null {
  return chosenWorkspace;
}

export function actIn(workspace: string | null): void {
  chosenWorkspace = workspace;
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
  return credentials(chosenWorkspace);
}

/** Runs an operation as the signed-in user, if there is one. Throws ApiError. */
export async function request<Result, Variables>(
  operation: Operation<Result, Variables>,
  variables: NoInfer<Variables>,
  { signal, workspace = chosenWorkspace }: RequestOptions = {},
): Promise<Result> {
  const headers = await credentials(workspace);
  try {
    return await post(operation, variables, { headers, signal });
  } catch (thrown) {
    if (!(thrown instanceof ApiError) || !headers.Authorization) throw thrown;
    if (thrown.status === 403 && workspace && workspace === chosenWorkspace) {
      workspaceRefusals.set(workspaceRefusals.get() + 1);
    }
    if (thrown.status !== 401) throw thrown;
    // A 401 comes before any field runs, so even a mutation is safe to repeat.
    return post(operation, variables, { headers: await credentials(workspace, headers), signal });
  }
}

/** Fetches a path of the REST API as the signed-in user. The caller judges the response's status. */
export async function authorizedFetch(path: string, init: RequestInit = {}): Promise<Response> {
  const workspace = chosenWorkspace;
  const send = (headers: HeaderMap): Promise<Response> =>
    reach(path, { ...init, headers: { ...Object.fromEntries(new Headers(init.headers)), ...headers } });
  const headers = await credentials(workspace);
  const response = await send(headers);
  if (response.status !== 401 || !headers.Authorization) return response;
  return send(await credentials(workspace, headers));
}
