// What stored runs teach, and which states the result takes for unlike its cases.
import { join } from "node:path";
import { expect, test } from "vitest";
import { fieldsOf } from "../../src/base/terms.js";
import { judgedIn } from "../../src/evaluation/teaching.js";
import { parse, run } from "../../src/index.js";
import { learn } from "../../src/learning/learn.js";
import { Predictor } from "../../src/learning/model.js";
import { open } from "../journal/stored.js";
import { folder } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";
import { TOPICS, tickets } from "./tickets.js";

async function recordOf(node, answers) {
  const store = open(join(folder(), ".docket"));
  const host = { judge: async () => ({ answers }), agent: async () => ({ value: "Draft" }) };
  const { runId } = await run(await parse(document(node)), { text: "Hi" }, { store, host });
  return store.read(runId);
}

function labelsIn(record) {
  const { questions } = record.events.find(({ call }) => call?.kind === "judge").call.request;
  return [...judgedIn(record, questions, [], () => ({}))].map(({ labels }) => labels);
}

const branch = (label) => ({ criteria: label, body: { node: "code", label, code: "() => 1" } });
const ROUTER = {
  node: "router",
  label: "route",
  instructions: "Which?",
  state: ["text"],
  branches: { pay: branch("pay"), person: branch("person") },
  unsure: { below: 0.5, branch: "person" },
};
const paying = (pay) => ({
  branch: { type: "choice", choice: "pay", probabilities: { pay, person: 1 - pay } },
});

test("a router teaches the branch that it took, so what was unsure stays with a person", async () => {
  expect(labelsIn(await recordOf(ROUTER, paying(0.9)))).toEqual([{ branch: "pay" }]);
  expect(labelsIn(await recordOf(ROUTER, paying(0.6)))).toEqual([{ branch: "person" }]);
});

test("a check teaches a no where its threshold rejected the answer", async () => {
  const properties = { polite: { type: "boolean", description: "Polite?" } };
  const out = { type: "object", properties };
  const check = { node: "judge", label: "tone", state: ["text"], out, threshold: 0.8 };
  const answers = { polite: { type: "noul", noul: 0.6 } };
  const record = await recordOf(agentNode("draft", { verify: { checks: [check] } }), answers);
  expect(labelsIn(record)[0]).toEqual({ polite: false });
});

test.each([
  { settings: { scenario: "happy" } },
  { settings: { evaluation: {} } },
  { tags: ["eval"] },
])("a run with %j is not traffic, and teaches nothing", async (header) => {
  expect(labelsIn({ ...(await recordOf(ROUTER, paying(0.9))), ...header })).toEqual([]);
});

test("a text that is often empty is still checked, and a new key is unfamiliar", async () => {
  const criteria = Object.fromEntries(Object.keys(TOPICS).map((topic) => [topic, null]));
  const questions = { topic: { type: "choice", instructions: "About what?", criteria } };
  const states = tickets(200).map(({ text, expected }, at) => ({
    state: { text, note: at % 3 === 0 ? "" : text },
    labels: { topic: expected },
    isFair: true,
  }));
  const { model } = await learn(questions, states, { target: 0.8, seed: 1 });
  const { text } = states[0].state;
  const knows = (rest) => new Predictor(model).knows(fieldsOf({ text, note: text, ...rest }));
  expect([{}, { note: "" }].map(knows)).toEqual([true, true]);
  const unlike = [{ note: "Wo ist mein Paket" }, { text: "" }, { isBlocked: true }];
  expect(unlike.map(knows)).toEqual([false, false, false]);
});
