// Faults that end badly in similar tools, followed from their cause to the end of a run.
import { join } from "node:path";
import { expect, test } from "vitest";
import { openHost } from "../../src/adapters/index.js";
import { load } from "../../src/index.js";
import {
  addressesAt,
  completion,
  failing,
  KEY,
  modelServer,
  toolCall,
} from "../adapters/model-server.js";
import { docket, folder } from "../support/cli.js";
import { agentNode, document, runSteps } from "../support/workflows.js";

async function runAgainst(steps, script) {
  const { url, requests } = await modelServer(...script);
  const paid = [];
  const host = await openHost({
    env: { ...addressesAt(url), TYPESAFE_API_KEY: KEY },
    config: { models: { agent: "vllm/m", judge: "typesafe/jev" } },
    overrides: { tools: { pay: { run: (args) => paid.push(args) } } },
  });
  return { ...(await runSteps(steps, { host })), requests, paid };
}

const payer = agentNode("payer", { tools: ["pay"], retry: { attempts: 3, backoff: "1ms" } });
const pay = (args, choice) => completion({ tool_calls: [toolCall("c", "pay", args)] }, choice);

test("after arguments that are not JSON the model is told, and its next call runs once", async () => {
  const script = [pay("{amount: 1"), pay('{"amount":1}'), completion("Paid.")];
  const { output, paid, requests } = await runAgainst(payer, script);
  expect([output, paid]).toEqual([{ payer: "Paid." }, [{ amount: 1 }]]);
  expect(requests[1].body.messages.at(-1).content).toMatch(/JSON/);
});

test.each([
  ["a tool call that is cut off", pay('{"amount":1}', { finish_reason: "length" }), "truncated"],
  ["a refusal", completion("", { finish_reason: "content_filter" }), "refused"],
])("%s runs no tool and is not retried", async (_, response, code) => {
  const { error, paid, requests } = await runAgainst(payer, [response]);
  expect([error.code, paid, requests.length]).toEqual([code, [], 1]);
});

const asking = (question) => ({
  node: "judge",
  label: "j",
  state: {},
  out: { type: "object", properties: { q: { description: "Which?", ...question } } },
});

test("a judge's probabilities may sum to 0.99", async () => {
  const q = { type: "choice", choice: "a", probabilities: { a: 0.69, b: 0.3 } };
  const judge = async () => ({ answers: { q } });
  const { output } = await runSteps(asking({ enum: ["a", "b"] }), { host: { judge } });
  expect(output).toEqual({ j: { q: "a" } });
});

test.each([
  ["{}", {}],
  ["HTTP 500", failing(500, { error: "down" }, { "retry-after": "0" })],
])("a check whose judge answers %s neither passes nor rejects", async (_, response) => {
  const body = { node: "code", label: "draft", code: "s => 1" };
  const verify = { node: "verify", label: "v", body, checks: [asking({ type: "boolean" })] };
  const { status, error, state, usage } = await runAgainst(verify, [response]);
  expect([status, error.address, state, usage.reviews]).toEqual(["failed", "v[0]/j", {}, 1]);
});

test.each([
  { agents: "\0" },
  { schemas: { A: { file: "\0" } } },
  { steps: { node: "workflow", label: "c", workflow: "\0", input: {} } },
])("a path that no file can have is a diagnostic: %j", async (fields) => {
  const file = join(folder({ "flow.json": document(agentNode("a"), fields) }), "flow.json");
  await expect(load(file)).rejects.toMatchObject({ diagnostics: [{ code: "unreadable-file" }] });
});

test.each(["nowhere", "empty"])("docket test %s finds nothing, and does not pass", async (path) => {
  const { code, stderr } = await docket(["test", path], { cwd: folder({ "empty/notes.md": "" }) });
  expect([code, stderr]).toEqual([2, expect.stringContaining(path)]);
});
