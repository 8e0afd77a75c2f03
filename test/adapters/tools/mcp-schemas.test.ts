import { expect, onTestFinished, test } from "vitest";
import { mcpTools } from "../../../src/adapters/tools/mcp.js";
import { runSteps } from "../../support/workflows.js";

const TOOLS = [
  {
    name: "nulls",
    description: null,
    annotations: null,
    inputSchema: {
      type: "object",
      properties: { a: { type: "string", enum: null } },
      required: null,
    },
  },
  { name: "untyped", inputSchema: { properties: { a: { type: "string", required: true } } } },
  { name: "bare", outputSchema: { type: "array" } },
  { name: "broken", inputSchema: { type: "object", properties: { a: { type: "str" } } } },
];

// Written by hand, as the SDK would send none of this.
const SERVER = `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const order = '{"id":1234567890123456789}';
  const result = {
    initialize: JSON.stringify({ protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "a", version: "1" } }),
    "tools/list": ${JSON.stringify(JSON.stringify({ tools: TOOLS, nextCursor: null }))},
    "tools/call": '{"structuredContent":' + order + ',"content":[{"type":"text","text":' + JSON.stringify(order) + "}]}",
  }[method];
  if (result) console.log('{"jsonrpc":"2.0","id":' + id + ',"result":' + result + "}");
});`;

test("a server's slips are mended, a tool that cannot be is named, and the others work", async () => {
  const { tools, close } = await mcpTools({
    odd: { command: process.execPath, args: ["-e", SERVER] },
  });
  onTestFinished(close);
  const call = (tool) => runSteps([{ node: "tool", label: "t", tool }], { host: { tools } });
  expect((await call("nulls")).output).toEqual({ t: { id: "1234567890123456789" } });
  expect((await call("bare")).status).toBe("complete");
  expect((await call("untyped")).error.message).toContain('needs "a"');
  await expect(call("broken")).rejects.toThrow(/"broken".*not a usable JSON Schema/);
});
