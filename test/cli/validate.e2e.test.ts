import { join } from "node:path";
import { expect, test } from "vitest";
import { docket, folder, ROOT } from "../support/cli.js";
import { document } from "../support/workflows.js";

const call = (tool, args) => ({ node: "tool", label: tool, tool, args });
const found = (result) => result.json().diagnostics.map((it) => `${it.severity} ${it.code}`);

test("a slip in a folder's workflow fails only --strict, and a broken config always", async () => {
  const cwd = folder({ "flows/a.json": document(call("raed", {})), "bad.yaml": "apis: { a: {} }" });
  expect((await docket(["validate", "flows"], { cwd })).code).toBe(0);
  expect((await docket(["validate", ".", "--strict"], { cwd })).code).toBe(2);
  const broken = await docket(["validate", ".", "--config", "bad.yaml", "--json"], { cwd });
  expect([broken.code, found(broken)]).toEqual([2, ["error missing-key"]]);
});

const sdk = join(ROOT, "node_modules/@modelcontextprotocol/sdk/dist/cjs");
const SERVER = `
const { Server } = require(${JSON.stringify(join(sdk, "server/index.js"))});
const { StdioServerTransport } = require(${JSON.stringify(join(sdk, "server/stdio.js"))});
const { ListToolsRequestSchema } = require(${JSON.stringify(join(sdk, "types.js"))});
const server = new Server({ name: "shop", version: "1" }, { capabilities: { tools: {} } });
const inputSchema = { type: "object", required: ["order"], properties: { order: { type: "string" } } };
const outputSchema = { type: "object", required: ["sum"], properties: { sum: { type: "number" } } };
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [{ name: "refund", inputSchema, outputSchema }] }));
server.connect(new StdioServerTransport());`;

test("--connect knows the tools of MCP servers and of a host module", async () => {
  const steps = [call("refund", { ordr: "1" }), call("read", { url: "a" }), call("lookup", {})];
  const cwd = folder({
    "a.json": document(steps, { result: "{read.title} {refund.summ}" }),
    "server.cjs": SERVER,
    "host.mjs": "export default { tools: { read: { run() {} } } };",
    "docket.config.json": { mcpServers: { shop: { command: "node", args: ["server.cjs"] } } },
  });
  const result = await docket(["validate", "a.json", "--connect", "--host", "host.mjs", "--json"], {
    cwd,
  });
  expect([result.code, found(result)]).toEqual([
    2,
    ["error schema-mismatch", "error unknown-tool", "error unknown-property"],
  ]);
});
