import { once } from "node:events";
import { createServer } from "node:http";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, it, onTestFinished } from "vitest";
import { openHost } from "../../src/adapters/index.js";
import { parse, run } from "../../src/index.js";
import { hostOn, message } from "../adapters/model-server.js";
import { folder } from "../support/cli.js";
import { agentNode, document, runSteps } from "../support/workflows.js";
import { PNG } from "./samples.js";

const data = PNG.toString("base64");
const content = [{ type: "image", mimeType: "image/png", data }];

/** A config with a server whose one tool, `read-file`, gives an image. */
async function configWithServer() {
  const http = createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const server = new Server({ name: "disk", version: "1" }, { capabilities: { tools: {} } });
    const tools = [{ name: "read-file", inputSchema: { type: "object" } }];
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
    server.setRequestHandler(CallToolRequestSchema, () => ({ content }));
    const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => http.close().closeAllConnections());
  return {
    mcpServers: { disk: { type: "http", url: `http://127.0.0.1:${http.address().port}/mcp` } },
  };
}

it("a server's read-file comes before the workspace's, and its result keeps its value", async () => {
  const workflow = await parse(
    document({ node: "tool", label: "take", tool: "read-file", args: { path: "a" } }),
  );
  const host = await openHost({
    config: await configWithServer(),
    workspace: folder(),
    workflows: [workflow],
  });
  onTestFinished(host.close);
  expect((await run(workflow, {}, { host })).state.take).toEqual(content);
});

it("a model is sent a server's image as an image, and not as text", async () => {
  const calling = message(
    [{ type: "tool_use", id: "1", name: "read-file", input: {} }],
    "tool_use",
  );
  const { host, requests } = await hostOn(
    "anthropic/m",
    [calling, message("Seen.")],
    await configWithServer(),
  );
  onTestFinished(host.close);
  const { state } = await runSteps(agentNode("look", { tools: ["read-file"] }), { host });
  expect(state.look).toBe("Seen.");
  expect(requests[1].body.messages.at(-1).content[0].content.at(-1)).toMatchObject({
    type: "image",
    source: { media_type: "image/png", data },
  });
  expect(JSON.stringify(requests[1].body).split(data)).toHaveLength(2);
});
