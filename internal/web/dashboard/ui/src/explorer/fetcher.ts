import { getOperationAST, OperationTypeNode, parse } from "graphql";
import { authorizedFetch } from "../api/client";
import { parseExactly } from "../api/json";
import { socketClient } from "../api/socket";

interface Call {
  query: string;
  operationName?: string | null;
  variables?: Record<string, unknown>;
}

function isSubscription({ query, operationName }: Call): boolean {
  try {
    return getOperationAST(parse(query), operationName)?.operation === OperationTypeNode.SUBSCRIPTION;
  } catch {
    // The server will report the syntax error.
    return false;
  }
}

async function ask(call: Call): Promise<unknown> {
  const response = await authorizedFetch("/graphql", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(call),
  });
  try {
    return parseExactly(await response.text());
  } catch {
    return { errors: [{ message: `Hopline gave no usable answer (HTTP ${response.status}).` }] };
  }
}

interface Observer {
  next: (result: unknown) => void;
  error: (error: unknown) => void;
  complete: () => void;
}

interface Feed {
  subscribe: (observer: Observer) => { unsubscribe: () => void };
}

let unsubscribe: (() => void) | undefined;

/** GraphiQL runs one subscription at a time, and leaves it open when it is unmounted. */
export function endSubscription(): void {
  unsubscribe?.();
}

function follow(call: Call): Feed {
  // The client holds its socket only while the subscription lasts.
  const client = socketClient();
  const readable = (error: unknown): unknown =>
    error instanceof Event ? { message: "The connection was closed. Run the subscription again." } : error;
  return {
    subscribe: (observer) => {
      unsubscribe = client.subscribe(call, {
        ...observer,
        error: (error) => observer.error(readable(error)),
      });
      return { unsubscribe };
    },
  };
}

/** Runs GraphiQL's operations with the session's current token and workspace, which GraphiQL never sees. */
export function fetcher(call: Call): Promise<unknown> | Feed {
  return isSubscription(call) ? follow(call) : ask(call);
}
