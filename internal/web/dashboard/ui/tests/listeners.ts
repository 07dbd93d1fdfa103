import { createHmac } from "node:crypto";
import { createSocket, type RemoteInfo } from "node:dgram";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { createServer as createTcpServer, type AddressInfo, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

interface Receiver extends AsyncDisposable {
  url: string;
  answerWith: (status: number) => void;
  /** For each delivery so far, whether that secret signed it. */
  signedWith: (secret: string) => boolean[];
}

/** A webhook's receiver on loopback. */
export async function startReceiver(): Promise<Receiver> {
  const received: { content: string; signatures: string }[] = [];
  let status = 204;
  const server = createServer(async (request: IncomingMessage, response: ServerResponse) => {
    const { headers } = request;
    const content = [headers["webhook-id"], headers["webhook-timestamp"], await text(request)].join(".");
    received.push({ content, signatures: String(headers["webhook-signature"]) });
    response.writeHead(status, { Connection: "close" }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/hooks`,
    answerWith: (next: number) => void (status = next),
    signedWith: (secret: string) => {
      const key = Buffer.from(secret.replace("whsec_", ""), "base64");
      return received.map(({ content, signatures }) =>
        signatures.includes(createHmac("sha256", key).update(content).digest("base64")),
      );
    },
    [Symbol.asyncDispose]: () => server[Symbol.asyncDispose](),
  };
}

export interface MailServer extends AsyncDisposable {
  url: string;
  /** The first link into the dashboard in the latest mail to that address. */
  linkFor: (address: string) => string;
}

/** An SMTP server on loopback that keeps what it is given. */
export async function startMailServer(): Promise<MailServer> {
  const mails: string[] = [];
  const server = createTcpServer((socket: Socket) => {
    let mail: string | undefined;
    socket.write("220 ready\r\n");
    const lines = createInterface({ input: socket, crlfDelay: Infinity });
    lines.on("error", () => socket.destroy());
    lines.on("line", (line) => {
      if (mail !== undefined && line !== ".") return void (mail += `${line}\n`);
      // This undoes the line breaks of quoted-printable text.
      if (mail !== undefined) mails.push(mail.replaceAll("=\n", ""));
      mail = line === "DATA" ? "" : undefined;
      socket.write(`${line === "DATA" ? 354 : line === "QUIT" ? 221 : 250} ok\r\n`);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `smtp://127.0.0.1:${(server.address() as AddressInfo).port}`,
    linkFor: (address: string) => {
      const mail = mails.findLast((text) => text.includes(`To: <${address}>`));
      const link = /\/app\/\S+#\S+/.exec(mail ?? "")?.[0];
      if (!link) throw new Error(`No link was mailed to ${address}.`);
      return link;
    },
    [Symbol.asyncDispose]: () => server[Symbol.asyncDispose](),
  };
}

interface NameServer extends AsyncDisposable {
  publish: (value: string) => void;
}

/** The port of the test server's HOPLINE_DNS_RESOLVER. */
const resolverPort = 15353;

/** A DNS server on loopback that knows no name, until it is given a TXT value for every name. */
export async function startNameServer(): Promise<NameServer> {
  let published: string | undefined;
  const socket = createSocket("udp4", (query: Buffer, from: RemoteInfo) => {
    socket.send(answer(query, published), from.port, from.address);
  });
  await once(socket.bind(resolverPort, "127.0.0.1"), "listening");
  return {
    publish: (value: string) => void (published = value),
    [Symbol.asyncDispose]: () => socket[Symbol.asyncDispose](),
  };
}

// The layout is that of RFC 1035, section 4.1.
function answer(query: Buffer, value: string | undefined): Buffer {
  const headerSize = 12;
  const question = query.subarray(headerSize, query.indexOf(0, headerSize) + 5);
  const [noError, noSuchName] = [0x80, 0x83];
  const header = [
    ...query.subarray(0, 2),
    0x85,
    value ? noError : noSuchName,
    0,
    1,
    0,
    value ? 1 : 0,
    0,
    0,
    0,
    0,
  ];
  const txtOfQuestion = [0xc0, headerSize, 0, 16, 0, 1, 0, 0, 0, 0];
  const record = value ? [...txtOfQuestion, 0, value.length + 1, value.length, ...Buffer.from(value)] : [];
  return Buffer.from([...header, ...question, ...record]);
}
