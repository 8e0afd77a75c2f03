import { join } from "node:path";
import { expect, test } from "vitest";
import { explore } from "../../../src/testing.js";
import { folder } from "../../support/cli.js";
import { agentNode, document } from "../../support/workflows.js";

const object = (properties, required = Object.keys(properties)) => ({
  type: "object",
  required,
  properties,
});
const text = { type: "string" };
const code = (label, source, fields) => ({ node: "code", label, code: source, ...fields });
const tool = (label, fields) => ({ node: "tool", label, tool: label, ...fields });
const escalate = (label, when) => ({ node: "escalate", label, when, reason: "Stop." });
const yesOrNo = object({ fine: { type: "boolean", description: "Fine?" } });

function exploreSteps(steps, { rules, scenarios = [], tools, runs = 150, seed, ...rest } = {}) {
  const beside = (rules || scenarios.length > 0) && {
    "flow.scenarios.json": { workflow: "flow.json", rules, scenarios, tools },
  };
  const cwd = folder({ "flow.json": document(steps, { input: object({}), ...rest }), ...beside });
  return explore(join(cwd, "flow.json"), { runs, seed });
}

const brief = ({ findings }) => findings.map(({ code, address }) => `${code} ${address}`);

test("an empty list is found once, with the smallest scenario", async () => {
  const out = { type: "array", items: object({ name: text, note: text }, ["name"]) };
  const { findings } = await exploreSteps([
    agentNode("find", { out }),
    code("first", "s => s.find[0].name"),
  ]);
  expect(findings).toMatchObject([{ code: "code_error", address: "first" }]);
  expect(findings[0].scenario).toEqual({
    name: "fails with code_error at first",
    replies: { find: { value: [] } },
    expect: { status: "complete" },
  });
});

test("a fault in one item of many is shrunk to that item", async () => {
  const body = [agentNode("note", { out: object({ n: { type: "integer" } }) })];
  body.push(code("check", "s => { if (s.note.n > 7000) throw new Error('No'); return 1 }"));
  const { findings } = await exploreSteps([{ node: "map", label: "each", items: "{list}", body }], {
    input: object({ list: { type: "array", items: text } }),
  });
  expect(findings.map(({ scenario }) => scenario)).toMatchObject([
    { input: { list: ["some list"] }, replies: { note: { value: { n: 7001 } } } },
  ]);
});

test("probabilities are tried on both sides of a threshold", async () => {
  const judge = { node: "judge", label: "risk", state: {}, out: yesOrNo };
  const p = "risk$answers.answers.fine.noul";
  const { findings } = await exploreSteps([judge, escalate("unsure", `${p} < 0.83`), tool("pay")], {
    rules: [{ name: "sure", before: "pay", assert: `${p} > 0.83` }],
    runs: 300,
  });
  expect(findings[0].scenario.replies.risk.answers.fine.noul).toBe(0.83);
});

test("a side effect inside a review round breaks `once`", async () => {
  const checks = [{ node: "judge", label: "check", state: {}, out: yesOrNo }];
  const found = await exploreSteps([{ node: "verify", label: "v", body: tool("charge"), checks }], {
    rules: [{ name: "charged once", once: "charge" }],
  });
  expect(brief(found)).toEqual(["rule_broken v[1]/charge"]);
});

test("a caught failure is followed, and an uncaught one is no finding", async () => {
  const fetch = tool("fetch", { out: text });
  const use = code("size", "s => s.fetch.length");
  expect(brief(await exploreSteps([fetch, use]))).toEqual([]);
  expect(brief(await exploreSteps([{ ...fetch, failedAs: "e" }, use]))).toEqual([
    "code_error size",
  ]);
});

test("stated bounds, guards and endings are no findings", async () => {
  const found = await exploreSteps(
    [
      agentNode("draft", { requires: ["topic"], maxTurns: 2, tools: ["search"] }),
      { node: "map", label: "each", items: "{list}", maxItems: 2, body: code("one", "() => 1") },
      { node: "end", label: "stop", when: 'draft == "stop"', error: "Stopped." },
      {
        node: "loop",
        label: "again",
        maxIters: 2,
        until: "ok",
        body: tool("ok", { out: { type: "boolean" } }),
      },
    ],
    {
      input: object({ topic: text, list: { type: "array" } }),
      budget: { costUsd: 1, toolCalls: 3 },
    },
  );
  expect(found).toMatchObject({ findings: [], coverage: { uncovered: [] } });
});

test("deadlines pass, and tool calls are approved and refused", async () => {
  const ask = { node: "ask", label: "ok", question: "Go?", out: { type: "boolean" } };
  const found = await exploreSteps(
    [
      { ...ask, deadline: "2d", default: true },
      escalate("no", "!ok"),
      agentNode("payer", { tools: ["pay"], approve: ["pay"] }),
    ],
    { rules: [{ name: "a person agreed", before: "payer", assert: "!ok$expired" }], runs: 300 },
  );
  expect(found.findings[0].scenario.replies.ok).toEqual({ deadline: true });
  expect(found.coverage.uncovered).toEqual([]);
});

test("a question is left open for a rule on waiting", async () => {
  const ask = { node: "ask", label: "ok", question: "Go?", out: { type: "boolean" } };
  const found = await exploreSteps([ask, code("saved", "() => true")], {
    rules: [{ name: "saved first", atEnd: "waiting", assert: "saved == true" }],
  });
  expect(found.findings[0].scenario).toEqual({
    name: "breaks the rule: saved first",
    expect: { status: "waiting" },
  });
});

test("a guessed result lets the search go on, is said once, and grounds no finding", async () => {
  const found = await exploreSteps([
    tool("order"),
    tool("other", { tool: "order" }),
    escalate("large", "order.total > 50"),
    code("first", "s => s.order.lines[0].sku"),
  ]);
  expect(found).toMatchObject({ findings: [], coverage: { uncovered: [] } });
  expect(found.notes).toEqual([expect.stringContaining('Nothing says what "order" gives')]);
});

test("a guessed result that is only shown to a model hides no finding", async () => {
  const found = await exploreSteps([
    tool("order"),
    agentNode("list", { state: ["order"], out: { type: "array", items: text } }),
    code("first", "s => s.list[0].trim()"),
  ]);
  expect(brief(found)).toEqual(["code_error first"]);
});

test("with no input schema, rules are still broken but the input's faults are not reported", async () => {
  const found = await exploreSteps(
    [escalate("large", "order.total > 100"), tool("pay"), code("first", "s => s.tags[0].trim()")],
    { input: undefined, rules: [{ name: "small", before: "pay", assert: "order.total < 100" }] },
  );
  expect(brief(found)).toEqual(["rule_broken pay"]);
});

const list = agentNode("list", { state: {}, out: { type: "array", items: text } });
const firstOfList = code("first", "s => s.list[0].trim()");

test.each([
  ["a condition on a guess", [tool("order"), escalate("large", "order.total > 50")]],
  ["a path into a guess", [tool("order"), tool("log", { args: { id: "{order.id}" } })]],
  ["code on a guess", [tool("order"), code("size", "s => ({ n: s.order.lines.length })")]],
  ["a condition on a guessed input", [escalate("large", "amount > 50")], { input: undefined }],
])("%s hides no fault that lies elsewhere", async (_, before, options) => {
  const found = await exploreSteps([...before, list, firstOfList], options);
  expect(brief(found)).toEqual(["code_error first"]);
});

const onGuess = { when: "order.open" };
test.each([
  ["is worked out from it", [code("n", "s => ({ k: s.order.k })"), code("use", "s => s.k.a.b")]],
  ["is skipped for it", [agentNode("a", onGuess), code("use", "s => s.a.trim()")]],
  [
    "is not merged for it",
    [code("n", "s => ({ k: 'a' })", onGuess), code("use", "s => s.k.trim()")],
  ],
  ["stands under it", [{ node: "group", label: "g", ...onGuess, body: [list, firstOfList] }]],
  [
    "is left by an end on it",
    [{ node: "end", label: "stop", ...onGuess }, agentNode("a")],
    { output: object({ a: text }) },
  ],
])("a guess grounds no finding in what %s", async (_, after, options) => {
  expect(brief(await exploreSteps([tool("order"), ...after], options))).toEqual([]);
});

test("a guessed input has what its lists' items are read for, and keys that nodes replace", async () => {
  const found = await exploreSteps(
    [
      agentNode("tidy", { state: "{note}", as: "note" }),
      code("sum", "s => ({ total: s.lines.reduce((sum, line) => sum + line.price * 2, 0) })"),
      {
        node: "map",
        label: "each",
        items: "{lines}",
        body: [agentNode("a", { state: "{item.name}" })],
      },
    ],
    { input: undefined },
  );
  expect(found).toMatchObject({ findings: [], coverage: { uncovered: [] } });
});

test("with no input schema, what reads the whole state grounds no finding", async () => {
  const workflow = document([code("trim", "s => s.q.trim()")], { input: object({ q: text }) });
  const child = { node: "workflow", label: "child", input: "{$}", workflow };
  for (const node of [child, code("any", "s => { const key = 'user'; return s[key].name }")]) {
    expect(await exploreSteps([node], { input: undefined, runs: 30 })).toMatchObject({
      findings: [],
      coverage: { uncovered: [] },
      notes: [expect.stringContaining('no "input" schema')],
    });
  }
});

test("arguments are held to the parameters that a scenario file gives", async () => {
  const found = await exploreSteps([tool("pay", { args: { n: "{n}" } })], {
    input: object({ n: { type: "integer" } }),
    tools: { pay: { parameters: object({ n: { type: "integer", minimum: 1 } }) } },
    scenarios: [{ name: "one", input: { n: 1 }, replies: { pay: { value: null } } }],
  });
  expect(found.findings).toMatchObject([
    { code: "invalid_arguments", scenario: { input: { n: 0 } } },
  ]);
});

test.each([
  ["a pattern", { type: "string", pattern: "^[A-Z]{2}-\\d{4}$" }],
  ["a format", { type: "string", format: "email" }],
  ["a multiple", { type: "number", multipleOf: 0.05, exclusiveMinimum: 3, maximum: 4 }],
  ["a tuple", { type: "array", prefixItems: [text, { type: "integer" }], minItems: 2 }],
  ["distinct items", { type: "array", items: text, minItems: 4, uniqueItems: true }],
  ["parts", { allOf: [object({ a: text }), object({ b: { const: 2 } })] }],
  ["a tree", object({ children: { type: "array", items: { $ref: "#" } } })],
])("values are made for %s", async (_, out) => {
  const found = await exploreSteps([agentNode("make", { out }), code("after", "() => 1")], {
    runs: 10,
  });
  expect(found).toMatchObject({ findings: [], notes: [], coverage: { uncovered: [] } });
});

test("a scenario leads the search to where it cannot get alone", async () => {
  const steps = [
    code("sum", "s => [...s.key].reduce((sum, c) => sum * 31 % 1000003 + c.charCodeAt(0), 7)"),
    escalate("locked", "sum != 882294"),
    agentNode("list", { out: { type: "array", items: text } }),
    code("first", "s => s.list[0].trim()"),
  ];
  const input = object({ key: text });
  const alone = await exploreSteps(steps, { input });
  expect(alone.findings).toEqual([]);
  expect(alone.coverage.uncovered.map(({ label }) => label)).toEqual(["locked", "list", "first"]);
  const scenarios = [
    { name: "opens", input: { key: "open" }, replies: { list: { value: ["a"] } } },
  ];
  expect(brief(await exploreSteps(steps, { input, scenarios }))).toEqual(["code_error first"]);
});

test("a schema that nothing fits, and a huge bound, give a message", async () => {
  const nothing = { type: "integer", minimum: 2, maximum: 1 };
  await expect(
    exploreSteps([code("a", "() => 1")], { input: object({ nothing }) }),
  ).rejects.toThrow(/flow\.json:\d+:\d+: No input was found that fits/);
  const huge = { type: "array", minItems: 1e9 };
  for (const out of [nothing, huge]) {
    const { notes } = await exploreSteps([agentNode("make", { out })], { runs: 5 });
    expect(notes).toEqual([expect.stringContaining('fits the schema of "make"')]);
  }
  const endless = {
    node: "loop",
    label: "l",
    maxIters: 1e6,
    until: false,
    body: tool("poll", { out: text }),
  };
  const { notes } = await exploreSteps([endless], { runs: 20 });
  expect(notes.join("\n")).toMatch(/passed 5000 steps[\s\S]*the runs were long/);
});
