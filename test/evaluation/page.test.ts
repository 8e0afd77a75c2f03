import { expect, test } from "vitest";
import { evaluateWith, planEvaluation } from "../../src/evaluation/evaluate.js";
import { evaluationPage } from "../../src/evaluation/report/page.js";
import { evaluationText } from "../../src/evaluation/report/text.js";
import { run } from "../../src/index.js";
import { hostResponder } from "../../src/runtime/host-responder.js";
import {
  choice,
  firstOptions,
  judgeNode,
  oneOf,
  questions,
  TOPIC,
  workflowOf,
  yesNo,
} from "./judges.js";

const ORIGIN = { startedAt: Date.UTC(2026, 0, 2, 3, 4), workflow: "flow.yaml", cases: "cases.csv" };
const POLICY = `${"Refunds take a month. ".repeat(100)}The end.`;

async function report(node, cases, { judge = firstOptions, ...options } = {}) {
  const workflow = await workflowOf([node]);
  const plan = await planEvaluation(workflow, node.label, cases, options);
  const scored = await evaluateWith(hostResponder({ judge }), workflow, plan, options);
  const page = evaluationPage(scored, ORIGIN);
  const words = page
    .replace(/<style>.*<\/style>/s, "")
    .replace(/<[^>]+>/g, " ")
    .replaceAll("&quot;", '"')
    .replace(/\s+/g, " ");
  return { page, words, terminal: evaluationText(scored.evaluation, plan) };
}

/** `firstOptions` is right about the first `right` of them. */
const tickets = (count, right) =>
  Array.from({ length: count }, (_, at) => ({
    text: `ticket ${at}`,
    expected: at < right ? "refund" : "other",
  }));

test("a wrong case is shown whole, and each text has its own direction", async () => {
  const texts = ["iPhone لا يعمل منذ أمس", POLICY];
  const { page } = await report(
    TOPIC,
    texts.map((text) => ({ text, expected: "other" })),
  );
  expect(page).toContain(`<dd><bdi dir="rtl">${texts[0]}</bdi></dd>`);
  expect(page).toContain(`<dd>${POLICY}</dd>`);
});

test("what differs between cases comes first, and a policy that they share is written once", async () => {
  const node = { ...TOPIC, state: ["policy", "ticket"] };
  const cases = ["Where is it?", "Who are you?", "Why?"].map((text, at) => ({
    policy: POLICY,
    ticket: { plan: at === 0 ? "pro" : "free", text },
    expected: "other",
  }));
  const { page, words, terminal } = await report(node, cases);
  expect(words).toContain("ticket.text Where is it? ticket.plan pro policy Refunds take a month.");
  expect(page.split(POLICY)).toHaveLength(2);
  expect(page.match(/href="#value-0"/g)).toHaveLength(3);
  expect(page).toContain(`id="value-0"><div><dt>policy</dt><dd>${POLICY}`);
  expect(terminal).toContain("ticket.text: Where is it?; ticket.plan: pro; policy: Refunds");
});

const SIFT = { node: "sift", label: "useful", items: "{docs}", out: questions({ good: yesNo() }) };

test("a sift's misjudged item comes before its case", async () => {
  const docs = [{ title: POLICY }, { title: "Spam" }];
  const { words, terminal } = await report(SIFT, [{ docs, expected: [true, false] }]);
  expect(words).toMatch(/item_1 expected false , answered true confidence 1.00 item_1.title Spam/);
  expect(terminal).toContain("item_1.title: Spam");
});

test("every confused pair leads to a case, however many answers are wrong", async () => {
  const { page, words } = await report(TOPIC, [
    ...tickets(1001, 0),
    { text: "the last", expected: "delivery" },
  ]);
  expect(words).toContain("Only 1000 of the 1001 that expected other , answered refund");
  expect(page).toMatch(/<article class="wrong-0-1">.*the last/);
  expect(words).toContain("And 1 more");
});

test("the page says what was evaluated, with which model and when", async () => {
  const judge = (request) => ({ ...firstOptions(request), model: "acme/small" });
  const { words } = await report(TOPIC, tickets(2, 2), { judge });
  expect(words).toContain(
    "passed Node the judge triage of flow.yaml Cases cases.csv: 2 cases, 0 errors Model acme/small Started 2026-01-02 03:04 UTC",
  );
  expect(words).toContain("Every answer is right.");
});

test("the page warns of model-labelled cases", async () => {
  const cases = [{ text: "a", expected: "refund", $labels: "model-labelled" }];
  expect((await report(TOPIC, cases)).words).toContain("Model-labelled cases: 1 of 1.");
});

const failsOnce = (request) => {
  if (request.state.text === "ticket 0") throw new Error("Down.");
  return firstOptions(request);
};

test.each([
  [{}, /failed .*"topic" has 1 wrong answer/],
  [{ minAccuracy: 0.8 }, /failed .*75.0%, is below the minimum of 80.0%/],
  [{ minAccuracy: 0.75 }, /passed .*75.0%, meets the minimum of 75.0%/],
  [
    { minAccuracy: 0.5, judge: failsOnce },
    /failed .*1 case met an error.*2 of 4, 1 lost to errors/,
  ],
])("the page says why it passed or failed: %o", async (options, reason) => {
  expect((await report(TOPIC, tickets(4, 3), options)).words).toMatch(reason);
});

test("when a budget stops it, the figures are of the cases that were answered", async () => {
  const options = { budget: { judgeRequests: 98 }, concurrency: 1 };
  const { words } = await report(TOPIC, tickets(303, 87), options);
  expect(words).toMatch(/stopped .*It stopped with 98 of 303 cases answered. .*judgeRequests/);
  expect(words).toContain("accuracy so far 88.8% 87 of 98, 205 not answered");
  expect(words).not.toMatch(/28\.7%|budget_exhausted/);

  const nothing = await report(TOPIC, tickets(3, 3), { budget: { judgeRequests: 0 } });
  expect(nothing.words).toContain("No case has been answered.");
});

/** Sure of the first option, but wrong and unsure where the text says so. */
function hesitant({ state, questions }) {
  const isHard = JSON.stringify(state).includes("hard");
  const answers = Object.entries(questions).map(([id, { type, criteria }]) => {
    if (type === "noul") return [id, { type, noul: isHard ? 0.4 : 0.95 }];
    const options = Object.keys(criteria);
    return [id, choice(options[Number(isHard)], isHard ? 0.6 : 0.95, options)];
  });
  return { answers: Object.fromEntries(answers) };
}

const hardAndEasy = (expected) =>
  Array.from({ length: 40 }, (_, at) => {
    const text = at % 2 ? "hard" : "easy";
    return { text, docs: [text, "other"], expected };
  });

const PICK = { node: "pick", label: "best", items: "{docs}", describe: "{item}", state: ["text"] };

test.each([
  ["judge", { ...TOPIC, as: "verdict" }, "refund"],
  ["judge with odd names", judgeNode({ "sub-topic": oneOf("a", "b") }, { label: "a-b" }), "a"],
  ["pick", { ...PICK, instructions: "Which?" }, 0],
  ["sift", SIFT, [true, true]],
])("the advice for a %s is a condition that diverts the unsure answers", async (_, node, right) => {
  const options = { judge: hesitant, targetAccuracy: 0.8 };
  const { terminal, words } = await report(node, hardAndEasy(right), options);
  expect(words).toContain("only when");
  const [, condition] = terminal.match(/only when (.* >= [\d.]+)\. That/);
  const act = { node: "code", label: "acted", as: "acted", code: "() => true" };
  const steps = [node, { ...act, when: condition.replace("[N]", "[0]") }];
  const workflow = await workflowOf(steps, { result: "{acted?}" });
  const outputs = [];
  for (const { expected, ...input } of hardAndEasy().slice(0, 2))
    outputs.push((await run(workflow, input, { host: { judge: hesitant } })).output);
  expect(outputs).toEqual([true, null]);
});

test("the advice for a router is its unsure.below", async () => {
  const branch = (criteria) => ({ criteria, body: [] });
  const branches = { a: branch("A."), b: branch("B.") };
  const node = { node: "router", label: "way", state: ["text"], instructions: "Which?", branches };
  const { words } = await report(node, hardAndEasy("a"), { judge: hesitant, targetAccuracy: 0.8 });
  expect(words).toMatch(/write unsure.below: 0.\d+ and an unsure.branch/);
});
