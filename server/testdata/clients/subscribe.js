// Subscribes to the workspace's clicks with graphql-ws, and prints the first result.
// It prints "subscribed" before that, once a click cannot be missed.
import { createClient } from 'graphql-ws';
import WebSocket from 'ws';

const client = createClient({
  url: process.env.HOPLINE_GRAPHQL_URL.replace(/^http/, 'ws'),
  webSocketImpl: WebSocket,
  connectionParams: { Authorization: `Bearer ${process.env.HOPLINE_API_KEY}` },
  retryAttempts: 0,
  // The server answers a ping only after it has begun what was asked for before it.
  keepAlive: 100,
});
const stopListening = client.on('pong', (received) => {
  if (received) {
    console.log('subscribed');
    stopListening();
  }
});
setTimeout(() => {
  throw new Error('no click came');
}, 120_000).unref();

for await (const result of client.iterate({ query: 'subscription { clicks { node { code externalId } } }' })) {
  console.log(JSON.stringify(result));
  break;
}
await client.dispose();
