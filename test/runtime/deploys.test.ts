import { cpSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { openStore, resume as resumeRun } from "../../src/index.js";
import { folder } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";
import { askNode, journaled, mapNode, toolNode } from "./journaled.js";

const needs = (key) => ({ type: "object", required: [key] });
const answers = { q: true };

/** An agent that calls `pay` with each of these arguments, and then gives what came back. */
function setUp(...calls) {
  const shown = [];
  const agent = ({ history, tools }) => {
    shown.push(tools[0].description);
    if (history.length > 0) return { value: JSON.stringify(history[0].results) };
    return { toolCalls: calls.map((args) => ({ name: "pay", args })) };
  };
  const pay = { description: "Pyas.", parameters: needs("sum"), run: () => "paid" };
  return { shown, ...journaled({ agent, tools: { pay } }) };
}

const payer = (label) => agentNode(label, { tools: ["pay"] });

test("finished turns replay as recorded, and new turns see the new tools", async () => {
  const { run, resume, host, shown, calls } = setUp({ sum: 1 }, { cents: 100 });
  const first = await run([payer("a"), askNode("q"), payer("b")]);
  Object.assign(host.tools.pay, { description: "Pays.", parameters: needs("cents") });
  const { output } = await resume({ answers });
  expect(output.a).toBe(first.state.a);
  expect(shown).toEqual(["Pyas.", "Pyas.", "Pays.", "Pays."]);
  expect(calls.filter((address) => address.includes("$tool"))).toEqual([
    "a/$turn[0]/$tool[0]",
    "b/$turn[0]/$tool[1]",
  ]);
});

test("a tool node's arguments stay accepted, or refused", async () => {
  const { run, resume, host, calls } = setUp();
  const first = await run([
    toolNode("old", { args: { sum: 1 } }),
    toolNode("early", { args: { cents: 100 }, failedAs: "problem" }),
    askNode("q"),
  ]);
  host.tools.pay.parameters = needs("cents");
  expect((await resume({ answers })).output).toEqual({ ...first.state, q: true });
  expect(calls).toEqual(["old"]);
});

test("a tool may go once the steps that had it are over", async () => {
  const { run, resume, host } = setUp({ sum: 1 });
  await run([payer("a"), askNode("q")]);
  await run([payer("a"), askNode("q"), payer("b")], { runId: "needs" });
  delete host.tools.pay;
  expect((await resume({ answers })).status).toBe("complete");
  await expect(resume({ answers }, "needs")).rejects.toMatchObject({ code: "missing_tool" });
});

test("a tool may go while another branch waits", async () => {
  const { run, resume, host } = setUp({ sum: 1 });
  const group = { node: "group", label: "g", body: [payer("b"), askNode("q")] };
  await run({ node: "parallel", label: "p", branches: [payer("a"), group] });
  delete host.tools.pay;
  expect((await resume({ answers })).status).toBe("complete");
});

const pay = toolNode("t", { args: { sum: 1 } });
const loop = (body) => ({ node: "loop", label: "l", until: "q", maxIters: 3, body });
const check = { assert: "q", feedback: "No." };
const router = (branches) => ({ node: "router", label: "r", value: "a", branches });

test.each([
  ["a map", mapNode("m", [1, 2], [pay, payer("a"), askNode("q")])],
  ["a loop", loop([pay, payer("a"), askNode("q")])],
  ["a loop in a map", mapNode("m", [1, 2], loop([pay, askNode("q")]), { result: "{q}" })],
  ["a verify", { node: "verify", label: "v", body: [pay, askNode("q")], checks: [check] }],
  ["a router", router({ a: { body: [pay, askNode("q")] }, b: { body: payer("b") } })],
  ["a child", { node: "workflow", label: "w", input: {}, workflow: document([pay, askNode("q")]) }],
])("a tool may go once its node is over inside %s", async (_, node) => {
  const { run, resume, host, calls } = setUp({ sum: 1 });
  const { questions } = await run(node);
  const made = [...calls];
  delete host.tools.pay;
  const answers = Object.fromEntries(questions.map(({ address }) => [address, true]));
  expect((await resume({ answers })).status).toBe("complete");
  expect(calls).toEqual(made);
});

test("a tool may not go while an item has yet to come to it", async () => {
  const { run, resume, host } = setUp();
  await run(mapNode("m", [1, 2], [askNode("first"), pay, askNode("q")]));
  await resume({ answers: { "m[0]/first": true } });
  delete host.tools.pay;
  await expect(resume({ answers: { "m[0]/q": true } })).rejects.toMatchObject({
    code: "missing_tool",
  });
});

test.each([pay, payer("a")])(
  "another round fails before its $node call, uncaught, until the tool is back",
  async (node) => {
    const { run, resume, host, calls } = setUp({ sum: 1 });
    await run(loop([{ ...node, failedAs: "problem" }, askNode("q")]));
    const [{ tools }, made] = [host, calls.length];
    host.tools = {};
    const { error } = await resume({ answers: { "l[0]/q": false } });
    expect(error).toMatchObject({ code: "missing_tool", address: `l[1]/${node.label}` });
    await expect(resume()).rejects.toMatchObject({ code: "missing_tool" });
    expect(calls).toHaveLength(made);
    host.tools = tools;
    expect((await resume()).questions).toMatchObject([{ address: "l[1]/q" }]);
    expect(calls).toHaveLength(2 * made);
  },
);

test("a tool may go whose call was cancelled in a node that is over", async () => {
  const hang = (_, { signal }) => new Promise((_, fail) => signal.addEventListener("abort", fail));
  const { run, resume, host, store } = journaled({
    agent: () => Promise.reject(new Error("No.")),
    tools: { pay: { repeatable: true, run: hang } },
  });
  const branches = [agentNode("a"), pay];
  await run([{ node: "parallel", label: "p", branches, failedAs: "problem" }, askNode("q")]);
  delete host.tools.pay;
  expect((await resume({ answers })).status).toBe("complete");
  expect(JSON.stringify(store.read("r").events)).not.toContain("missing_tool");
});

test("a call whose tool went before its approval is an error to the model", async () => {
  const toolCalls = [{ name: "mcp__s__old", args: {} }];
  const agent = ({ history }) =>
    history.length > 0 ? { value: history[0].results[0].error ?? "no error" } : { toolCalls };
  const tool = { run: () => "done" };
  const { run, resume, host } = journaled({ agent, tools: { mcp__s__old: tool, mcp__s__b: tool } });
  const { questions } = await run(
    agentNode("a", { tools: ["mcp__s__*"], approve: ["mcp__s__old"] }),
  );
  delete host.tools.mcp__s__old;
  const { output } = await resume({ answers: { [questions[0].address]: { approved: true } } });
  expect(output.a).toBe('The host no longer has the tool "mcp__s__old".');
});

test("edited arguments that a deploy has made unfit are an error to the model, for good", async () => {
  const { run, resume, host, calls } = setUp({ sum: 1 });
  const { questions } = await run([{ ...payer("a"), approve: ["pay"] }, askNode("q")]);
  host.tools.pay.parameters = needs("cents");
  const verdict = { approved: true, args: { sum: 2 } };
  const { state } = await resume({ answers: { [questions[0].address]: verdict } });
  expect(JSON.parse(state.a)[0].error).toMatch(/changed the arguments.*"cents"/s);
  host.tools.pay.parameters = needs("sum");
  expect((await resume({ answers })).output.a).toBe(state.a);
  expect(calls).toEqual(["a/$turn[0]", "a/$turn[1]"]);
});

test("a call that ran with edited arguments stands after a deploy", async () => {
  const { run, resume, host } = setUp({ sum: 1 });
  const { questions } = await run([{ ...payer("a"), approve: ["pay"] }, askNode("q")]);
  const verdict = { approved: true, args: { sum: 2 } };
  const { state } = await resume({ answers: { [questions[0].address]: verdict } });
  host.tools.pay.parameters = needs("cents");
  expect((await resume({ answers })).output.a).toBe(state.a);
});

test.each([
  ["gains the tool that was refused", ["old", "wanted"], {}],
  ["gains another tool", ["old", "other"], {}],
  ["loses the tool that was called", ["other"], {}],
  ["loses a tool whose call was approved", ["other"], { approve: ["mcp__s__old"] }],
])("finished turns replay after a server %s", async (_, names, fields) => {
  const toolsOf = (names) =>
    Object.fromEntries(names.map((name) => [`mcp__s__${name}`, { run: vi.fn(() => name) }]));
  const toolCalls = ["mcp__s__old", "mcp__s__wanted"].map((name) => ({ name, args: {} }));
  const agent = ({ history }) =>
    history.length > 0 ? { value: JSON.stringify(history[0].results) } : { toolCalls };
  const { run, resume, host } = journaled({ agent, tools: toolsOf(["old"]) });
  let first = await run([agentNode("a", { tools: ["mcp__s__*"], ...fields }), askNode("q")]);
  if (fields.approve)
    first = await resume({ answers: { [first.questions[0].address]: { approved: true } } });
  expect(first.state.a).toMatch(/"old".*not available/);
  host.tools = toolsOf(names);
  const { output, error } = await resume({ answers });
  expect(error ?? output).toEqual({ ...first.state, q: true });
  for (const tool of Object.values(host.tools)) expect(tool.run).not.toHaveBeenCalled();
});

test("a run of format 1 resumes although its tool now looks different", async () => {
  const directory = folder();
  cpSync(new URL("../journal/fixtures/format-1", import.meta.url), directory, { recursive: true });
  const store = openStore(directory);
  onTestFinished(() => store.close());
  const refuse = () => Promise.reject(new Error("No call is expected."));
  const look = { description: "Reworded.", parameters: needs("other"), run: refuse };
  const host = { agent: refuse, judge: refuse, tools: { look } };
  const { output } = await resumeRun("waiting", { store, host, answers: { approve: true } });
  expect(output).toMatchObject({ notes: ["note 0", "note 1"], approve: true });
});
