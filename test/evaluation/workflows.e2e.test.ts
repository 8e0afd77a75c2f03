import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { TRIAGE, tickets } from "../learning/tickets.js";
import { docket, folder } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";
import { judgeNode, oneOf, yesNo } from "./judges.js";

/** Notes each request. `DOWN` names the label whose calls fail for the text "flaky". */
const HOST = `
import { appendFileSync } from "node:fs";
function take({ label, model, state, examples }) {
  appendFileSync("calls.jsonl", JSON.stringify({ label, model, state, examples }) + "\\n");
  if (process.env.DOWN === label && state.text === "flaky") throw new Error("Down.");
}
let turns = 0;
export default {
  async agent(request) {
    take(request);
    const { text } = request.state;
    const value = text === "moody" && turns++ === 0 ? "no" : text.toUpperCase();
    return { value, model: "writer-1", usage: { costUsd: 0.01 } };
  },
  async judge(request) {
    take(request);
    const value = "topic" in request.questions ? { topic: "refund" } : { fine: true };
    return { value, usage: { costUsd: 0.5 } };
  },
  tools: { look: { repeatable: true, run({ text }) {
    if (text === "crash") throw new Error("No such order.");
    return text.length;
  } } },
};`;

const flowWith = (fields = {}) =>
  document(
    [
      { node: "escalate", label: "handoff", when: 'text == "angry"', reason: "Too angry." },
      { node: "tool", label: "size", tool: "look", args: { text: "{text}" } },
      agentNode("writer", { state: ["text", "size"], ...fields }),
    ],
    { result: { reply: "{writer?}", size: "{size}" } },
  );

const GRADER = document(
  [
    judgeNode({ fine: yesNo() }, { label: "rate", state: { text: "{input.text}", all: "{$}" } }),
    { node: "code", label: "count", code: "(s) => ({ tools: s.toolCalls.length })" },
  ],
  { name: "rubric", result: { fine: "{rate.fine}", tools: "{tools}" } },
);

const casesOf = (...texts) =>
  texts.map((text) => ({ text, expected: { reply: text.toUpperCase() } }));

function project(files) {
  const cwd = folder({
    "flow.json": flowWith(),
    "rubric.json": GRADER,
    "host.mjs": HOST,
    ...files,
  });
  const read = (name) => (existsSync(join(cwd, name)) ? readFileSync(join(cwd, name), "utf8") : "");
  const cases = Object.keys(files).find((name) => name.startsWith("cases."));
  return {
    cwd,
    read,
    evaluate: (flags = [], env = {}) =>
      docket(["eval", "flow.json", "--cases", cases, "--host", "host.mjs", ...flags], { cwd, env }),
    /** Since the last look. */
    calls() {
      const lines = read("calls.jsonl").split("\n").filter(Boolean);
      writeFileSync(join(cwd, "calls.jsonl"), "");
      return lines.map((line) => JSON.parse(line));
    },
  };
}

const GRADED = ["--grader", "rubric.json", "--json"];

test("an escalation and a failure are results, which the grader sees with the tool calls", async () => {
  const cases = [...casesOf("hi", "angry", "crash"), { text: "yo", expected: { size: 3 } }];
  const { evaluate, calls, read } = project({ "cases.json": cases });
  const models = ["--model", "tested", "--judge", "tested"];
  const { code, json } = await evaluate([...GRADED, ...models, "--junit", "out.xml"]);
  expect(code).toBe(1);
  expect(json()).toMatchObject({
    errors: 0,
    models: ["writer-1"],
    statuses: { complete: 2, escalated: 1, failed: 1 },
    scores: { expected: { mean: 0.25 }, fine: { mean: 1 }, tools: { type: "number", mean: 0.75 } },
    perCase: { costUsd: { mean: 0.005 } },
    usage: { costUsd: expect.closeTo(2.02) },
  });
  expect(json().results[3].runs[0].mismatches).toEqual([{ path: "size", expected: 3, actual: 2 }]);
  expect(read("out.xml")).toContain('<testsuites tests="4" failures="3" errors="0">');
  expect(read("out.xml")).toContain('message="escalated: Too angry."');
  const made = calls();
  expect(new Set(made.map(({ label, model }) => `${label} ${model}`))).toEqual(
    new Set(["writer tested", "rate undefined"]),
  );
  expect(
    made.find(({ label, state }) => label === "rate" && state.text === "hi").state.all,
  ).toEqual({
    input: { text: "hi" },
    expected: { reply: "HI" },
    status: "complete",
    output: { reply: "HI", size: 2 },
    toolCalls: [{ tool: "look", node: "size", args: { text: "hi" }, value: 2 }],
  });
});

test.each([
  ["a provider's error", "writer", {}, "provider", ["writer", "rate"]],
  [
    "a provider's error that is caught",
    "writer",
    { failedAs: "e" },
    "provider",
    ["writer", "rate"],
  ],
  ["a grader's error", "rate", {}, "grader", ["rate"]],
])("%s is no pass, and only it is tried again", async (_, DOWN, fields, source, again) => {
  const { evaluate, calls, read } = project({
    "flow.json": flowWith(fields),
    "cases.json": casesOf("hi", "flaky", "crash"),
  });
  const flags = [...GRADED, "--name", "n", "--min-accuracy", "0", "--save", "base.json"];
  const first = await evaluate(flags, { DOWN });
  expect([first.code, read("base.json")]).toEqual([1, ""]);
  expect(first.json()).toMatchObject({
    errors: 1,
    errored: [{ index: 1, source }],
    scores: { fine: { mean: 2 / 3 }, tools: { cases: 2 } },
  });
  calls();
  const second = await evaluate(flags);
  expect([second.code, second.json().errors]).toEqual([0, 0]);
  expect(calls().map(({ label }) => label)).toEqual(again);
});

test("a crash passes neither a case, a minimum nor a gate, though the grader finds no fault", async () => {
  const cases = [..."abcdefg"].map((text) => ({ text }));
  const { cwd, evaluate, read } = project({ "cases.json": cases });
  const saved = await evaluate([...GRADED, "--save", "base.json", "--quiet"]);
  expect(saved.code).toBe(0);
  // Before any call, so that it can be finished after a crash of the command too.
  expect(saved.stderr.split("\n")[0]).toContain(`--name ${saved.json().name}`);
  const crashOn = (test) =>
    writeFileSync(join(cwd, "host.mjs"), HOST.replace('text === "crash"', test));
  const gate = [...GRADED, "--against", "base.json", "--no-worse"];

  crashOn("true");
  const { code, json } = await evaluate(gate);
  expect([code, json().scores.fine.mean]).toEqual([1, 1]);
  expect(json().results[0]).toMatchObject({ passed: false, runs: [{ crashed: true }] });
  expect(json().comparison.scores["no crash"]).toMatchObject({ before: 1, now: 0, worse: true });

  crashOn('text === "a"');
  const one = await evaluate([...gate, "--min-accuracy", "0.9", "--junit", "out.xml"]);
  expect([one.code, one.json().comparison.worse]).toEqual([1, false]);
  expect(read("out.xml")).toMatch(/<testsuites [^>]*failures="1"/);
});

test("repeats give the share of cases that pass every time, from a table as people save it", async () => {
  const table =
    "\uFEFFName;Text;Expected.Reply;expected.size\r\na;hi;HI;2\r\n\r\nb;moody;MOODY;\r\n";
  const { evaluate } = project({ "cases.csv": table });
  const { json } = await evaluate(["--repeat", "2", "--json"]);
  expect(json()).toMatchObject({ everyTime: 0.5, scores: { expected: { mean: 0.75, cases: 2 } } });
});

test("model-labelled cases are counted, with a warning", async () => {
  const [first, second] = casesOf("a", "b");
  const { evaluate } = project({ "cases.json": [{ ...first, $labels: "model-labelled" }, second] });
  const { json, stderr } = await evaluate(["--json"]);
  expect([json().modelLabelled, json().results[0].input]).toEqual([1, { text: "a" }]);
  expect(stderr).toContain("warning: Model-labelled cases: 1 of 2.");
});

test("a budget stops it without a verdict, and no finished call is paid for again", async () => {
  const { evaluate, calls } = project({ "cases.json": casesOf("a", "b", "c", "d") });
  const stopped = await evaluate(["--name", "n", "--budget", "agentSessions=2"]);
  expect([stopped.code, stopped.stdout]).toEqual([1, expect.stringContaining("Stopped: 2 of 4")]);
  const { code, stderr } = await evaluate(["--name", "n"]);
  expect([code, stderr]).toEqual([0, expect.stringContaining("keeping 2 earlier runs")]);
  expect(calls()).toHaveLength(4);
});

test("an agent runs alone, with its review, on the state that a case gives", async () => {
  const verify = { checks: [{ assert: "writer != banned", feedback: "Again." }] };
  const { evaluate, calls } = project({
    "flow.json": flowWith({ when: "size > 99", verify }),
    "cases.csv": "text,size,Banned,notes,expected\nmoody,7,no,unread,MOODY\n",
  });
  const { code, json } = await evaluate(["--node", "writer", "--json"]);
  expect([code, json().node, json().usage.toolCalls]).toEqual([0, "writer", 0]);
  expect(json().results[0].input).toEqual({ text: "moody", size: "7", banned: "no" });
  expect(calls()).toHaveLength(2);
});

test("what cannot work is refused before any call", async () => {
  const { cwd, evaluate, calls } = project({
    "cases.json": casesOf("hi"),
    "flow.json": {
      ...flowWith(),
      input: { type: "object", required: ["text"], properties: { text: { type: "string" } } },
    },
    "others.json": casesOf("other"),
    "bad.jsonl": '{"text":"a","expected":{"repyl":"A"}}\n{"expected":{"size":1}}\n{"text":"c"}',
    "wordy.json": document([agentNode("say")], { result: "{say}" }),
    "needy.json": document([{ node: "tool", label: "t", tool: "gone" }], { result: { ok: true } }),
  });
  await evaluate([...GRADED, "--save", "base.json"]);
  writeFileSync(join(cwd, "changed.json"), JSON.stringify(GRADER).replace("Is it?", "Really?"));
  calls();
  for (const [flags, message] of [
    ["--cases bad.jsonl", /row 1.*Did you mean "reply".*row 2.*text.*row 3.*no --grader/s],
    ["--grader wordy.json", /gives no object/],
    ["--grader needy.json", /"gone"/],
    ["--grader changed.json --against base.json", /another version of the grader/],
    ["--grader rubric.json --against base.json --cases others.json", /none of these cases/],
    ["--node writter", /Did you mean "writer"/],
    ["--reuse last", /only for a judge/],
  ]) {
    const { code, stderr } = await evaluate(flags.split(" "));
    expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  }
  expect(calls()).toEqual([]);
});

test("a baseline of format 1 still knows its cases and its grader", async () => {
  const fixture = join(import.meta.dirname, "fixtures/workflow-baseline-1");
  const { evaluate } = project({ "cases.json": casesOf("crash", "返金", "moody", "hi") });
  const flags = ["--grader", `${fixture}-grader.yaml`, "--json"];
  const { code, json } = await evaluate([...flags, "--against", `${fixture}.json`, "--no-worse"]);
  expect(code).toBe(0);
  expect(json().comparison).toMatchObject({
    changedExpectations: 0,
    scores: {
      expected: { paired: 4, before: 0.625, now: 0.5 },
      fine: { paired: 4, before: 1, now: 1 },
      tools: { paired: 4, before: 1, now: 1 },
    },
  });
});

test.each([
  ["a judge", ["--node", "triage"], "refund"],
  ["an agent", ["--node", "writer"], "x"],
  ["a workflow", [], "x"],
])("in the evaluation of %s, no case is its own example", async (_, flags, expected) => {
  const texts = ["one", "two", "three"];
  const examples = { file: "examples.json", nearest: 2 };
  const check =
    flags[1] === "writer"
      ? judgeNode({ fine: yesNo() }, { examples })
      : judgeNode({ topic: oneOf("refund", "other") }, { examples });
  const steps =
    flags[1] === "writer"
      ? [agentNode("writer", { state: ["text"], verify: { checks: [check] } })]
      : [check];
  const { evaluate, calls } = project({
    "flow.json": document(steps, { result: "x" }),
    "examples.json": texts.map((text) => ({ text, expected: flags[1] === "writer" || "refund" })),
    "cases.json": texts.map((text) => ({ text, expected })),
  });
  const { stderr } = await evaluate(flags);
  const shown = calls()
    .filter(({ label }) => label === "triage")
    .map(({ state, examples }) => [state.text, examples.map((it) => it.state.text).sort()]);
  expect(Object.fromEntries(shown), stderr).toEqual({
    one: ["three", "two"],
    two: ["one", "three"],
    three: ["one", "two"],
  });
});

test("it says which answers a learned judge gave", async () => {
  const labelled = tickets(300);
  const { cwd, evaluate, read } = project({
    "flow.json": TRIAGE,
    "labelled.json": labelled,
    "cases.json": [labelled[0].text, "?!"].map((text) => ({ texts: [text], expected: "x" })),
    "judged.json": [labelled[0], { text: "?!", expected: "refund" }],
  });
  const learn = "learn flow.json --node triage --cases labelled.json -o t.learned";
  await docket(learn.split(" "), { cwd });
  const learned = ["--learned", "t.learned", "--audit", "0"];
  const { local, results } = (await evaluate([...learned, "--json", "--junit", "out.xml"])).json();
  expect(local).toEqual({ answers: 1, cases: 1 });
  expect(results.map(({ runs }) => runs[0].local)).toEqual([
    [expect.stringContaining("triage")],
    undefined,
  ]);
  expect(read("out.xml").match(/answered locally/g)).toHaveLength(1);
  expect((await evaluate(learned)).stdout).toMatch(/answered locally +1 judge request, in 1 case/);
  const judge = await evaluate([...learned, "--node", "triage", "--cases", "judged.json"]);
  expect(judge.stdout).toContain("A learned judge gave 1 of 2 answers locally");
});
