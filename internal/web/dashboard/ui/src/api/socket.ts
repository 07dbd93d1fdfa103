import { createClient, type Client, type ClientOptions } from "graphql-ws";
import { authHeaders, serverUrl } from "./client";

export type SubscriptionState = "connecting" | "live" | "failed";

interface Listener<Result> {
  variables: () => Record<string, unknown>;
  onData: (result: Result) => void;
  onState: (state: SubscriptionState) => void;
}

const longestPauseMs = 30_000;
const attemptsBeforeFailed = 3;

/** A client that acts as the signed-in user, and does not reconnect. */
export function socketClient(on?: ClientOptions["on"]): Client {
  const url = serverUrl("/graphql").replace(/^http/, "ws");
  return createClient({ url, connectionParams: authHeaders, retryAttempts: 0, on });
}

/**
 * Keeps a subscription open until the returned function is called. It reconnects by itself, because
 * graphql-ws would repeat the first variables and a feed must resume from its latest cursor.
 */
export function subscribe<Result>(query: string, listener: Listener<Result>): () => void {
  let stopped = false;
  let failures = 0;
  let timer: number | undefined;

  const client = socketClient({
    // The server answers in order, so the pong to a ping sent after the subscription shows that it is live.
    connected: (socket) => {
      setTimeout(() => {
        if (socket instanceof WebSocket && socket.readyState === WebSocket.OPEN)
          socket.send('{"type":"ping"}');
      });
    },
    pong: (received) => {
      if (!received || stopped || timer !== undefined) return;
      failures = 0;
      listener.onState("live");
    },
  });

  function retry(): void {
    if (stopped || timer !== undefined) return;
    failures++;
    listener.onState(failures < attemptsBeforeFailed ? "connecting" : "failed");
    const pause = Math.min(longestPauseMs, 500 * 2 ** failures);
    timer = window.setTimeout(start, pause * (0.5 + Math.random() / 2));
  }

  function start(): void {
    timer = undefined;
    client.subscribe<Result>(
      { query, variables: listener.variables() },
      {
        next: ({ data }) => {
          if (data && !stopped) listener.onData(data);
        },
        error: retry,
        complete: retry,
      },
    );
  }

  start();
  return () => {
    stopped = true;
    clearTimeout(timer);
    // Disposing rejects if the socket was still failing to connect, which no longer matters.
    Promise.resolve(client.dispose()).catch(() => undefined);
  };
}
