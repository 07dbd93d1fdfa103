// Reads tool calls as lines of JSON, and prints each result as a line. The first line that it prints lists the tools.
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const client = new Client({ name: "hopline-checks", version: "1.0.0" });
client.onerror = (error) => {
  console.error(error);
  process.exit(1);
};
await client.connect(
  new StreamableHTTPClientTransport(new URL(process.env.HOPLINE_MCP_URL), {
    requestInit: { headers: { Authorization: `Bearer ${process.env.HOPLINE_API_KEY}` } },
  }),
);

// Once it has listed the tools, the client holds each result to its tool's schema.
const { tools } = await client.listTools();
console.log(JSON.stringify(tools.map((tool) => tool.name)));
for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await client.callTool(JSON.parse(line))));
}
await client.close();
