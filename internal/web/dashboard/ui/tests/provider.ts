import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export interface IdentityProvider extends AsyncDisposable {
  issuer: string;
  /** What Hopline needs to know of it. */
  settings: NodeJS.ProcessEnv;
  /** Registers the Hopline at that URL as its client. Until then it answers 503. */
  serve: (hopline: string) => Promise<void>;
}

// The library's own login page loads a font from the internet.
const loginPage = `<!doctype html><html lang="en"><title>Provider</title><link rel="icon" href="data:,">
<form method="post"><label>Who are you? <input name="email"></label><button>Log in</button></form>`;

/**
 * A real OpenID Connect provider on loopback, where anyone logs in by typing an address. It is at localhost,
 * which for cookies is another site than Hopline's 127.0.0.1. An address that begins with "staff" is in
 * the group of that name.
 */
export async function startProvider(): Promise<IdentityProvider> {
  const client = { client_id: "hopline", client_secret: randomUUID() };
  let handle = (_: IncomingMessage, response: ServerResponse): unknown => response.writeHead(503).end();
  const server = createServer((request, response) => void handle(request, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const issuer = `http://localhost:${(server.address() as AddressInfo).port}`;

  async function serve(hopline: string): Promise<void> {
    const { Provider } = await import("oidc-provider");
    const provider = new Provider(issuer, {
      clients: [{ ...client, redirect_uris: [`${hopline}/-/sso/callback`] }],
      jwks: {
        keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })],
      },
      cookies: { keys: [randomUUID()] },
      pkce: { required: () => true },
      features: { devInteractions: { enabled: false } },
      ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
      claims: { email: ["email", "email_verified"], profile: ["name"], groups: ["groups"] },
      findAccount: (_, email) => ({
        accountId: email,
        claims: () => ({
          sub: email,
          email,
          email_verified: true,
          groups: email.startsWith("staff") ? ["staff"] : [],
        }),
      }),
    });

    async function logIn(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
      if (request.method === "GET") return response.setHeader("Content-Type", "text/html").end(loginPage);
      const accountId = new URLSearchParams(await text(request)).get("email") ?? "";
      const grant = new provider.Grant({ accountId, clientId: client.client_id });
      grant.addOIDCScope("openid email profile groups");
      const consent = { grantId: await grant.save() };
      return provider.interactionFinished(request, response, { login: { accountId }, consent });
    }

    const protocol = provider.callback();
    handle = (request, response) =>
      (request.url?.startsWith("/interaction/") ? logIn : protocol)(request, response);
  }

  return {
    issuer,
    settings: {
      HOPLINE_OIDC_ISSUER: issuer,
      HOPLINE_OIDC_CLIENT_ID: client.client_id,
      HOPLINE_OIDC_CLIENT_SECRET: client.client_secret,
    },
    serve,
    [Symbol.asyncDispose]: () => {
      server.closeAllConnections();
      return server[Symbol.asyncDispose]();
    },
  };
}
