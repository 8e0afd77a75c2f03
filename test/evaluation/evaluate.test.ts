import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { load, run } from "../../src/index.js";
import { openStore } from "../../src/journal/store.js";
import { evaluate, liftJudge } from "../../src/testing.js";
import { folder, ROOT } from "../support/cli.js";
import { agentNode } from "../support/workflows.js";
import {
  choice,
  firstOptions,
  judgeNode,
  questions,
  recordedCases,
  recording,
  TOPIC,
  workflowOf,
  yesNo,
} from "./judges.js";

function newStore() {
  const store = openStore(folder());
  onTestFinished(() => store.close());
  return store;
}

const ROUTER = {
  node: "router",
  label: "triage",
  model: "small",
  state: { message: { body: "{text}" }, note: "\\{text} {missing?}of {list.length}" },
  instructions: "Which?",
  unsure: { below: 0.9, branch: "other" },
  branches: {
    refund: { criteria: "Money back.", body: agentNode("pay") },
    other: { body: agentNode("chat") },
  },
};
const PICK = {
  node: "pick",
  label: "triage",
  items: "{list}",
  itemAs: "one",
  describe: "{one_index}: {one.title} for {text}",
  instructions: "Which?",
  allowNone: true,
};
const SIFT = {
  node: "sift",
  label: "triage",
  items: "{list}",
  describe: { name: "{item.title}" },
  state: { about: "{text}" },
  batch: 2,
  out: questions({ relevant: yesNo(), recent: yesNo() }),
};
const CHECK = judgeNode({ polite: yesNo() }, { state: ["draft", "text"], threshold: 0.8 });
const INPUT = { text: "Hello {list}", list: [{ title: "a" }, { title: "b" }, { title: "c" }] };
const agent = async () => ({ value: "Dear you" });

describe("a judge's real inputs, collected and evaluated, make the requests that it made", () => {
  const child = { version: 1, name: "child", steps: TOPIC };
  test.each([
    ["a judge", [{ ...TOPIC, when: "text != ''" }], 1],
    ["a router", [ROUTER], 1],
    ["a pick", [PICK], 1],
    ["a sift", [SIFT], 1],
    ["an agent's check", [agentNode("draft", { verify: { checks: [CHECK] } })], 1],
    [
      "a judge of another's answers and of code's result",
      [
        { ...TOPIC, label: "first" },
        { node: "code", label: "size", code: "s => s.text.length" },
        { ...TOPIC, state: { sure: "{first$answers.min_confidence}", size: "{size}" } },
      ],
      1,
    ],
    [
      "a judge in a child in a map",
      [
        {
          node: "map",
          label: "each",
          items: "{list}",
          body: { node: "workflow", label: "in", workflow: child, input: { text: "{item.title}" } },
        },
      ],
      3,
    ],
  ])("%s", async (_, steps, count) => {
    const store = newStore();
    const workflow = await workflowOf(steps);
    const [live, lab] = [recording(firstOptions), recording(firstOptions)];
    const { runId } = await run(workflow, INPUT, { store, host: { ...live, agent } });
    const cases = await recordedCases(store.read(runId), "triage");
    expect(cases.map((each) => each.$labels)).toEqual(Array(count).fill("model-labelled"));

    const evaluation = await evaluate(workflow, "triage", cases, { store, host: lab });
    expect(lab.requests).toEqual(live.requests.filter(({ label }) => label === "triage"));
    expect(evaluation).toMatchObject({ passed: true, cases: count, usage: { agentSessions: 0 } });

    const again = await recordedCases(store.read(evaluation.runId), evaluation.node);
    expect(again).toEqual(cases.map((each) => ({ ...each, $source: expect.any(String) })));
  });
});

test("a case is collected for each round, and none where the judge failed", async () => {
  const store = newStore();
  const workflow = await workflowOf([
    agentNode("draft", { verify: { checks: [CHECK], maxReviews: 3 } }),
  ]);
  const chances = [0.7, 0.1];
  const host = {
    agent: async ({ history }) => ({ value: `Draft ${history.length}` }),
    judge: async () => ({ answers: { polite: { type: "noul", noul: chances.shift() } } }),
  };
  const { runId } = await run(workflow, INPUT, { store, host });
  expect(await recordedCases(store.read(runId), "triage")).toMatchObject([
    { draft: "Draft 0", expected: false },
    { draft: "Draft 1", expected: false },
  ]);
});

describe("liftJudge", () => {
  test("gives a workflow of the node alone, whose output is its value", async () => {
    const lifted = liftJudge(await workflowOf([agentNode("before"), ROUTER]), "triage");
    const { output, usage } = await run(lifted, INPUT, { host: recording(firstOptions) });
    expect(output).toEqual({ chosen: "refund", taken: "refund", fallback: false });
    expect(usage).toMatchObject({ judgeRequests: 1, agentSessions: 0 });
  });

  test("says which judges there are when the label names none, or two", async () => {
    const child = (label) => ({
      node: "workflow",
      label,
      workflow: { version: 1, name: "child", steps: TOPIC },
      input: ["text"],
    });
    const workflow = await workflowOf([child("a"), child("b")]);
    expect(() => liftJudge(workflow, "triage")).toThrow('could be "a/triage" or "b/triage"');
    expect(() => liftJudge(workflow, "a")).toThrow(
      /"a" asks no judge.*"a\/triage" and "b\/triage"/,
    );
    expect(() => liftJudge(workflow, "b/triag")).toThrow('Did you mean "b/triage"?');
  });
});

test("an unsure router is scored on what was chosen", async () => {
  const answers = { branch: choice("refund", 0.6, ["refund", "other"]) };
  const host = { judge: async () => ({ answers }) };
  const cases = [{ ...INPUT, expected: "refund" }];
  expect((await evaluate(await workflowOf([ROUTER]), "triage", cases, { host })).passed).toBe(true);
});

test("a check's threshold decides its answer", async () => {
  const workflow = await workflowOf([agentNode("draft", { verify: { checks: [CHECK] } })]);
  const host = {
    judge: async ({ state }) => ({ answers: { polite: { type: "noul", noul: state.text } } }),
  };
  const cases = [
    { draft: "", text: 0.79, expected: false },
    { draft: "", text: 0.8, expected: true },
  ];
  expect((await evaluate(workflow, "triage", cases, { host })).passed).toBe(true);
});

describe("a pick", () => {
  const pick = async (expected, list = INPUT.list) => {
    const workflow = await workflowOf([{ ...PICK, describe: "Title {one}" }]);
    const host = recording(firstOptions);
    const { questions } = await evaluate(workflow, "triage", [{ list, expected }], { host });
    return Object.keys(questions.pick.labels).find((label) => questions.pick.labels[label].support);
  };

  test("is expected by option, index, description or item", async () => {
    for (const expected of ["item_1", 1, "1", { title: "b" }, { pick: "Item_1" }])
      expect(await pick(expected)).toBe("item_1");
    expect(await pick("title y", ["x", "y"])).toBe("item_1");
    expect(await pick(null)).toBe("none");
    expect(await pick("none", [])).toBe("none");
  });

  test("refuses an item that is not there, and a number that could mean two", async () => {
    await expect(pick("item_3")).rejects.toThrow("must be item_0, item_1, item_2 or none");
    await expect(pick(1, [1, 0])).rejects.toThrow("could be item_0 or item_1");
  });
});

test("a sift is scored item by item", async () => {
  const workflow = await workflowOf([SIFT]);
  const sift = (expected) =>
    evaluate(workflow, "triage", [{ ...INPUT, expected }], { host: recording(firstOptions) });
  const { questions } = await sift({ relevant: "TRUE, false, true", recent: [true, null, true] });
  expect(questions.relevant).toMatchObject({ total: 3, wrong: [{ index: 0, item: 1 }] });
  expect(questions.recent).toMatchObject({ total: 2, accuracy: 1 });
  await expect(sift({ relevant: [true] })).rejects.toThrow("each of the 3 items");
});

const TEXTS = ["a", "b", "c", "d"].map((text) => ({ text, expected: "refund" }));
const wrongOn = (...texts) =>
  recording(({ state }) => ({ value: { topic: texts.includes(state.text) ? "other" : "refund" } }));

test("an error fails the evaluation, whatever the minimum accuracy", async () => {
  const workflow = await workflowOf([TOPIC]);
  const passed = async (host, minAccuracy) =>
    (await evaluate(workflow, "triage", TEXTS, { host, minAccuracy })).passed;
  expect(await passed(wrongOn("a"), undefined)).toBe(false);
  expect(await passed(wrongOn("a"), 0.75)).toBe(true);
  expect(await passed(wrongOn("a"), 0.76)).toBe(false);
  expect(await passed({ judge: async () => ({ value: {} }) }, 0)).toBe(false);
});

test("repeats are each asked, and their agreement is measured", async () => {
  let turn = 0;
  const host = recording(({ state }) => ({
    value: { topic: state.text === "b" && turn++ === 2 ? "other" : "refund" },
  }));
  const result = await evaluate(await workflowOf([TOPIC]), "triage", TEXTS, { host, repeat: 3 });
  expect(result).toMatchObject({ cases: 4, passed: false, usage: { judgeRequests: 12 } });
  expect(result.questions.topic).toMatchObject({
    accuracy: 11 / 12,
    agreement: 0.75,
    unstable: [{ index: 1 }],
  });
});

test("a comparison pairs cases by their state, in any order", async () => {
  const [store, workflow] = [newStore(), await workflowOf([TOPIC])];
  const { runId } = await evaluate(workflow, "triage", TEXTS, { store, host: wrongOn("a", "b") });
  const cases = [{ text: "new", expected: "other" }, ...TEXTS.toReversed()];
  const options = { store, host: wrongOn("d"), against: runId };
  const { questions } = await evaluate(workflow, "triage", cases, options);
  expect(questions.topic.comparison).toMatchObject({
    paired: 4,
    difference: 0.25,
    fixed: [{ index: 3 }, { index: 4 }],
    broken: [{ index: 1 }],
    pValue: 1,
  });
  await expect(evaluate(workflow, "triage", cases.slice(0, 1), options)).rejects.toThrow(
    "it has none of these cases",
  );
});

test("an ordinary run can be reused, but not compared with", async () => {
  const [store, workflow] = [newStore(), await workflowOf([TOPIC])];
  const { runId } = await run(workflow, { text: "c" }, { store, host: wrongOn() });
  const host = wrongOn();
  await expect(
    evaluate(workflow, "triage", TEXTS, { store, host, against: runId }),
  ).rejects.toThrow("not an evaluation");
  await evaluate(workflow, "triage", TEXTS, { store, host, reuse: runId });
  expect(host.requests.map(({ state }) => state.text)).toEqual(["a", "b", "d"]);
});

test("the workflow's own budget does not limit its evaluation", async () => {
  const workflow = await workflowOf([TOPIC], { budget: { judgeRequests: 1 } });
  expect((await evaluate(workflow, "triage", TEXTS, { host: wrongOn() })).passed).toBe(true);
});

test("the vendor review's cases cover every status", async () => {
  const example = (name) => join(ROOT, "examples/vendor-review", name);
  const { questions } = await evaluate(
    await load(example("vendor-review.yaml")),
    "evidence-classifier",
    example("evidence-classifier.cases.yaml"),
    { host: recording(firstOptions) },
  );
  const supports = Object.values(questions.status.labels).map(({ support }) => support);
  expect(supports).toEqual([3, 2, 4]);
});
