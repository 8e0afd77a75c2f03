import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { mcpTools } from "../../../src/adapters/tools/mcp.js";
import { folder } from "../../support/cli.js";
import { runSteps } from "../../support/workflows.js";

// Written as text, as JavaScript cannot hold these numbers.
function replyTo({ id, method, params }) {
  const result = {
    initialize: `{"protocolVersion":"${params?.protocolVersion}","capabilities":{"tools":{}},"serverInfo":{"name":"a","version":"1"}}`,
    "tools/list":
      '{"tools":[{"name":"order","inputSchema":{"type":"object","properties":{"id":{"maximum":9223372036854775807}}}}]}',
    "tools/call": '{"content":[],"structuredContent":{"id":1234567890123456789,"to":"東京","n":2}}',
  }[method];
  return result && `{"jsonrpc":"2.0","id":${id},"result":${result}}`;
}

function overStdio() {
  const source = `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
    const reply = (${replyTo})(JSON.parse(line));
    if (reply) console.log(reply);
  });`;
  return { command: process.execPath, args: [`${folder({ "server.cjs": source })}/server.cjs`] };
}

async function overHttp(type, frame) {
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const reply = replyTo(await json(request));
    if (!reply) return response.writeHead(202).end();
    response.writeHead(200, { "content-type": type });
    for (const byte of Buffer.from(frame(reply))) response.write(Buffer.of(byte));
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${server.address().port}` };
}

test.each([
  ["stdio", overStdio],
  ["JSON", () => overHttp("application/json", (reply) => reply.replaceAll(",", ",\n"))],
  ["an event stream", () => overHttp("text/event-stream", (reply) => `data: ${reply}\r\n\r\n`)],
])("a long id in a structured result keeps its digits over %s", async (_, serve) => {
  const { tools, close } = await mcpTools({ shop: await serve() });
  onTestFinished(close);
  const { output } = await runSteps([{ node: "tool", label: "t", tool: "order" }], {
    host: { tools },
  });
  expect(output).toEqual({ t: { id: "1234567890123456789", to: "東京", n: 2 } });
});
