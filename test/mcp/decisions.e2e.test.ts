import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { PNG, SCAN } from "../files/samples.js";
import { docket, folder, MAIN } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";

const HOST = `
import { appendFileSync } from "node:fs";
import { CallError } from ${JSON.stringify(new URL("../../dist/index.js", import.meta.url))};
function run() {
  appendFileSync("paid", "x");
  throw new CallError("outcome_unknown", "The connection was lost.");
}
export default { agent: () => ({ toolCalls: [{ name: "pay", args: {} }] }), tools: { pay: { run } } };
`;

const refusal = (text) => ({ isError: true, content: [{ text: expect.stringContaining(text) }] });

async function connect(cwd, flags = []) {
  const client = new Client({ name: "test", version: "1" });
  const args = [MAIN, "mcp", "--author", ...flags];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, cwd, stderr: "ignore" }),
  );
  onTestFinished(() => client.close());
  return (name, given) => client.callTool({ name, arguments: given });
}

test("a client cannot repeat a call that a person approved once", async () => {
  const cwd = folder({ "host.mjs": HOST });
  const payments = () => readFileSync(join(cwd, "paid"), "utf8").length;
  const call = await connect(cwd, ["--host", "host.mjs"]);
  const workflow = document(agentNode("clerk", { tools: ["pay"], approve: ["pay"] }));
  const { runId } = (await call("run", { workflow })).structuredContent;
  const address = "clerk/$turn[0]/$tool[0]";
  await docket(["resume", runId, "--answer", `${address}/$approve={"approved":true}`], { cwd });

  expect(await call("answer", { runId, retry: [address] })).toMatchObject(refusal("an approval"));
  expect(payments()).toBe(1);
  await docket(["resume", runId, "--retry", address], { cwd });
  expect(payments()).toBe(2);
});

test("a schema's defaults cannot complete a reference to another run's file", async () => {
  const step = { node: "tool", label: "time", tool: "now" };
  const cwd = folder({ "own.json": document(step), "scan.png": PNG });
  expect((await docket(["run", "own.json", "--file", "scan=scan.png"], { cwd })).code).toBe(0);
  const { size, ...partial } = SCAN;
  const scan = { type: "object", properties: { size: { default: size } } };
  const workflow = document(step, { input: { type: "object", properties: { scan } } });
  const call = await connect(cwd);
  expect(await call("run", { workflow, input: { scan: partial } })).toMatchObject(
    refusal("cannot be named here"),
  );
});
