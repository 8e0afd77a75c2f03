import { existsSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { docket, folder, MAIN } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";

const HOST = `export default {
  agent: async ({ history }) => history.length ? { value: "Paid." } : { toolCalls: [{ name: "pay" }] },
  tools: { pay: { run: () => "ok" } },
};`;

test("a client can neither approve a tool call nor write a script", async () => {
  const script = { node: "script", label: "s", with: "bash", source: "touch ran", state: {} };
  const cwd = folder({
    "flows/pay.json": document(agentNode("clerk", { tools: ["pay"], approve: ["pay"] }), {
      name: "pay",
    }),
    "flows/touch.json": document(script, { name: "touch" }),
    "docket.config.yaml": "interpreters: { bash: [bash] }",
    "host.mjs": HOST,
  });
  const client = new Client({ name: "test", version: "1" });
  const args = [MAIN, "mcp", "flows", "--author", "--host", "host.mjs", "--workspace", "."];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, cwd, stderr: "ignore" }),
  );
  onTestFinished(() => client.close());
  const call = (name, given = {}) => client.callTool({ name, arguments: given });

  const { runId, questions } = (await call("pay")).structuredContent;
  const [{ address }] = questions;
  const refused = await call("answer", { runId, answers: { [address]: { approved: true } } });
  expect(refused).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining("approval") }],
  });
  const person = await docket(["resume", runId, "--answer", `${address}={"approved":true}`], {
    cwd,
  });
  expect(person.code, person.stderr).toBe(0);

  const workflow = document({
    node: "workflow",
    label: "child",
    input: {},
    workflow: document(script),
  });
  const { diagnostics } = (await call("validate", { workflow })).structuredContent;
  expect(diagnostics).toMatchObject([{ code: "script-not-allowed" }]);
  expect((await call("run", { workflow })).isError).toBe(true);
  expect(existsSync(join(cwd, "ran"))).toBe(false);
  await call("touch");
  expect(existsSync(join(cwd, "ran"))).toBe(true);
});
