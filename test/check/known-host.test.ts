import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { knownHostOf } from "../../src/adapters/known-host.js";
import { analyseFile } from "../../src/check/analyse.js";
import { load } from "../../src/index.js";
import { findWorkflowFiles } from "../../src/load/find-workflows.js";
import { explore, loadScenarios } from "../../src/testing.js";
import { folder } from "../support/cli.js";
import { agentNode, document, runSteps } from "../support/workflows.js";
import { diagnose } from "./diagnose.js";

const config = {
  commands: { lint: "npm run lint", publish: { run: "npm publish", args: false } },
  apis: { orders: { baseUrl: "${UNSET_URL}" } },
  interpreters: { python: ["python3"] },
  mcpServers: { tracker: { command: "no-such-program" } },
  aliases: { smart: "anthropic/a" },
};
const call = (tool, args?, rest = {}) => ({ node: "tool", label: "c", tool, args, ...rest });

function project(steps, rest = {}, scenarios?) {
  const directory = folder({
    "docket.config.json": config,
    "flow.json": document(steps, rest),
    ...(scenarios && { "flow.scenarios.json": { workflow: "flow.json", ...scenarios } }),
  });
  return { directory, file: join(directory, "flow.json") };
}

const check = (file) => analyseFile(file, knownHostOf(file).host).diagnostics;

test.each([
  [call("raed", { path: "a" }), {}, "unknown-tool", 'Did you mean "read"?'],
  [call("order-get", { path: [] }), {}, "unknown-tool", 'Did you mean "orders-get"?'],
  [call("mcp__trakcer__open"), {}, "unknown-tool", 'Did you mean "tracker"?'],
  [agentNode("a", { tools: ["ls", "gerp"] }), {}, "unknown-tool", 'Did you mean "grep"?'],
  [call("read", { pth: "a" }), {}, "schema-mismatch", 'It has "pth"'],
  [call("read"), {}, "schema-mismatch", 'lacks "path"'],
  [call("reed", { path: "a" }), {}, "unknown-tool", 'Did you mean "read"?'],
  [call("lints"), {}, "unknown-tool", 'Did you mean "lint"?'],
  [call("nwo"), {}, "unknown-tool", 'Did you mean "now"?'],
  [agentNode("a", { tools: ["writ"] }), {}, "unknown-tool", 'Did you mean "write"?'],
  [call("write", { path: "a", content: "", mode: 1 }), {}, "schema-mismatch", '"mode" is not'],
  [call("read-file", { pth: "a" }), {}, "schema-mismatch", 'It has "pth"'],
  [call("publish", { args: ["-f"] }), {}, "schema-mismatch", '"args" is not allowed'],
  [call("orders-get", { path: "a/b" }), {}, "schema-mismatch", "must be a list"],
  [call("ls", {}, { out: { type: "array" } }), {}, "schema-mismatch", "but is text"],
  [call("lint"), { result: "{c.exitcode}" }, "unknown-property", 'Did you mean "exitCode"?'],
  [call("orders-get", { path: [] }), { result: "{c.bdy}" }, "unknown-property", '"body"'],
  [agentNode("a", { model: "antropic/a" }), {}, "unknown-model", 'Did you mean "anthropic"?'],
  [agentNode("a", { model: "smrat" }), {}, "unknown-model", 'Did you mean "smart"?'],
  [
    { node: "script", label: "s", with: "pyton", source: "1", state: {} },
    {},
    "unknown-interpreter",
    'Did you mean "python"?',
  ],
])("%j gets a warning, and still loads", async (node, rest, code, words) => {
  const { file } = project(node, rest);
  expect(check(file)).toMatchObject([
    { severity: "warning", code, message: expect.stringContaining(words) },
  ]);
  expect((await load(file)).diagnostics).toEqual([]);
});

test("right calls, and what only a host can know, get nothing", () => {
  const steps = [
    call("orders-send", { path: ["a", 1], method: "PUT", body: { a: "{text}" } }),
    call("lookup", { any: "{c.body.anything}" }, { label: "own" }),
    call("mcp__tracker__open", {}, { label: "served" }),
    agentNode("a", { model: "large", tools: ["read", "eval", "mcp__other__*"] }),
  ];
  expect(check(project(steps, { result: "{own.anything}" }).file)).toEqual([]);
});

test.each([
  [call("credit", { account: "a" }), {}],
  [call("link", { url: "a" }), {}],
  [call("new"), {}],
  [call("read_file", { path: "a" }), {}],
  [agentNode("a", { tools: ["fund", "lead", "write_file", "send-file"] }), {}],
  [call("find", { query: "a" }), { result: "{c.hits}" }],
  [call("now", { zone: "UTC" }), {}],
  [call("now"), { result: "{c.iso}" }],
  [call("write-file", { path: "a", content: "b" }), {}],
  [call("read-file", { path: "a" }, { out: { type: "string" } }), {}],
])("%j may be a host's own tool, and is an error only on a complete host", (node, rest) => {
  const { file } = project(node, rest);
  expect(check(file)).toEqual([]);
  const host = { ...knownHostOf(file).host, isComplete: true };
  expect(analyseFile(file, host).diagnostics[0].severity).toBe("error");
});

test("a folder's workflows are told from its other files", () => {
  const directory = folder({
    "a.yaml": "\uFEFFversion: 1\r\nname: a\r\nsteps: []\r\n",
    "sub/broken.YML": "steps: [ { node: tool, label: x",
    "sub/b.json": document([]),
    "a.scenarios.yaml": "workflow: a.yaml",
    "recipe.json": { steps: ["boil"] },
    "node_modules/c.json": document([]),
  });
  const found = findWorkflowFiles([directory, join(directory, "a.yaml")]);
  expect(found.map((file) => relative(directory, file))).toEqual([
    "a.yaml",
    join("sub", "b.json"),
    join("sub", "broken.YML"),
  ]);
  expect(() => findWorkflowFiles([folder()])).toThrow("There is no workflow under");
});

async function problemsOf(node, replies, rest = {}) {
  const { directory } = project(node, {}, { scenarios: [{ name: "one", replies }], ...rest });
  const [scenario] = await loadScenarios(directory);
  return (await scenario.run()).problems.join("\n");
}

test("a scenario's tool calls and results are held to the tools' schemas", async () => {
  expect(await problemsOf(call("read", { pth: "a" }), { c: { value: "" } })).toMatch(/"pth"/);
  expect(await problemsOf(call("lint"), { c: { value: { exitcode: 0 } } })).toMatch(/exitCode/);
  expect(await problemsOf(call("lint"), { c: { value: { exitCode: 0 } } })).toBe("");
  const turns = [{ toolCalls: [{ name: "orders-get", args: { path: "a" } }] }, { value: "" }];
  const replies = { a: turns, "tool:orders-get": { value: { status: 200 } } };
  expect(await problemsOf(agentNode("a", { tools: ["orders-get"] }), replies)).toMatch(/a list/);
});

test("a scenario for a host's own tool of the same name passes", async () => {
  const replies = { c: { value: { title: "A" } } };
  expect(await problemsOf(call("read", { url: "a" }), replies)).toBe("");
  expect(await problemsOf(call("read", { path: "a" }), replies)).toBe("");
  expect(await problemsOf(call("read", { paths: [] }), replies, { tools: { read: {} } })).toBe("");
});

test("explore makes a known tool's results, and leaves a host's own tool alone", async () => {
  const findings = async (node, rest = {}) =>
    (await explore(project(node, rest).file, { runs: 10 })).findings.map(({ code }) => code);
  expect(await findings(call("lint"), { result: "{c.exitCode}" })).toEqual([]);
  expect(await findings(call("lint"), { result: "{c.exitcode}" })).toHaveLength(1);
  expect(await findings(call("read", { pth: "a" }))).toEqual(["invalid_arguments"]);
  expect(await findings(call("read", { url: "a" }), { result: "{c.title}" })).toEqual([]);
});

const risk = agentNode("risk", {
  out: { type: "object", required: ["fraud"], properties: { fraud: { type: "number" } } },
});

test.each([
  [risk, "rsik?.fraud == 1"],
  [risk, "rsik.fraud > 0.5"],
  [agentNode("a", { state: ["amount"] }), "amuont == 3"],
])("with no input schema, a near miss in a condition gets a warning", async (first, when) => {
  expect(await diagnose(document([first, agentNode("b", { when })]))).toMatchObject([
    { severity: "warning", code: "unknown-path", message: expect.stringContaining("Did you mean") },
  ]);
});

test("code may read what every object inherits", async () => {
  const code = "s => ({ kind: s.risk.constructor.name })";
  expect(await diagnose(document([risk, { node: "code", label: "c", code }]))).toEqual([]);
});

test("a child has the keys that its input schema neither lists nor refuses", async () => {
  const child = (input) => ({
    node: "workflow",
    label: "child",
    input: { a: 1, note: "hi" },
    workflow: document({ node: "code", label: "c", code: "s => ({ b: s.note })" }, { input }),
  });
  const input = { type: "object", properties: { a: { type: "number" } } };
  const { output } = await runSteps(child(input), { rest: { result: "{child.b} {child.note}" } });
  expect(output).toBe("hi hi");
  const codes = async (...args) => (await diagnose(document(...args))).map(({ code }) => code);
  expect(await codes(child(input), { result: "{child.other}" })).toEqual(["unknown-property"]);
  expect(await codes(child({ ...input, additionalProperties: false }))).toContain(
    "schema-mismatch",
  );
});

test("explore guesses an API's body, and reports nothing that rests on the guess", async () => {
  const big = { node: "end", label: "big", when: "c.body.total > 100", result: "{c.body.name}" };
  const { file } = project([call("orders-get", { path: [] }), big]);
  const { findings, coverage } = await explore(file, { runs: 30 });
  expect([findings, coverage.reached]).toEqual([[], coverage.total]);
});
