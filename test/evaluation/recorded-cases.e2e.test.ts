// From runs, and what people said of their judge's answers, to cases and to a learned judge.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { evaluate } from "../../src/evaluation/evaluate.js";
import { judgedIn } from "../../src/evaluation/teaching.js";
import { parse, run } from "../../src/index.js";
import { correct, indexCorrections } from "../../src/runs/corrections.js";
import { open } from "../journal/stored.js";
import { docket, folder } from "../support/cli.js";
import { document } from "../support/workflows.js";

const properties = {
  topic: { type: "string", enum: ["refund", "-other"], description: "About what?" },
  urgent: { type: "boolean", description: "Urgent?" },
  stars: { type: "integer", description: "How good?", criteria: ["1", "2", "3"] },
};
const JUDGE = {
  node: "judge",
  label: "triage",
  state: ["text"],
  out: { type: "object", properties },
};
const FLOW = document([JUDGE], { name: "desk" });
const ANSWER = { topic: "refund", urgent: true, stars: 1 };
const LOCAL = { model: "learned/desk.learned" };
const passedOn = (audit) => ({ memo: { learned: { id: "x", audit } } });

function desk() {
  const host = `export default { judge: async () => ({ value: ${JSON.stringify(ANSWER)} }) };`;
  const cwd = folder({ "flow.json": FLOW, "host.mjs": host });
  const store = open(join(cwd, ".docket"));
  return {
    cwd,
    store,
    async judge(runId, text, { reply = {}, flow = FLOW, tags = undefined } = {}) {
      const host = { judge: async () => ({ value: ANSWER, ...reply }) };
      await run(await parse(flow), { text }, { store, runId, host, tags });
    },
    label: (runId, labels) => correct(store, runId, { address: "triage", labels, by: "ann" }),
    record: (...args) => docket(["record", "--node", "triage", ...args], { cwd }),
    read: (file) => readFileSync(join(cwd, file), "utf8"),
    /** The texts that an evaluation on the file shows to the judge, and how it comes out. */
    async evaluateOn(file) {
      const texts = [];
      async function judge({ state }) {
        texts.push(state.text);
        return { value: ANSWER };
      }
      const options = { host: { judge }, concurrency: 1 };
      return { ...(await evaluate(await parse(FLOW), "triage", join(cwd, file), options)), texts };
    },
  };
}

const linesOf = ({ stdout }) =>
  stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

test("a person's label comes first, and a local answer is a label only once confirmed", async () => {
  const { judge, label, record, cwd } = desk();
  await judge("plain", "a");
  await judge("twin", "b");
  await judge("fixed", "b");
  await judge("local", "c", { reply: LOCAL });
  await judge("checked", "d", { reply: LOCAL });
  await judge("audited", "e", { reply: passedOn(true) });
  await judge("unrelated", "f", { flow: document([{ ...JUDGE, label: "other" }]) });
  await label("fixed", { ...ANSWER, urgent: false });
  await label("checked", { topic: "refund" });
  await label("audited", { stars: 0 });
  const recorded = await record();
  expect(linesOf(recorded).map(({ $source, ...fields }) => fields)).toEqual([
    { text: "a", expected: ANSWER, $labels: "model-labelled" },
    { text: "b", expected: { ...ANSWER, urgent: false }, $labels: "corrected", $by: "ann" },
    { text: "d", expected: { topic: "refund" }, $labels: "confirmed", $by: "ann" },
    { text: "e", expected: { ...ANSWER, stars: 0 }, $labels: "model-labelled", $by: "ann" },
  ]);
  expect(recorded.stderr).toContain(
    "Left out 1 duplicate, 1 local answer that nobody has confirmed and 1 run without that judge.",
  );
  expect((await docket(["show", "local"], { cwd })).stdout).toMatch(/local +learned\/desk.learned/);
  expect((await docket(["show", "audited", "--json"], { cwd })).json().nodes[0].learned).toBe(
    "audit",
  );
});

test("people's labels train, and calibrate only where the judge's answer would have", async () => {
  const { judge, label, store } = desk();
  const replies = { early: {}, audit: passedOn(true), hard: passedOn(false), local: LOCAL };
  for (const [runId, reply] of Object.entries(replies)) {
    await judge(runId, runId, { reply });
    await label(runId, { urgent: false });
  }
  await judge("unconfirmed", "unconfirmed", { reply: LOCAL });
  const { questions } = store.read("early").events.find(({ call }) => call).call.request;
  const correctionsOf = await indexCorrections(store);
  const judged = [...Object.keys(replies), "unconfirmed"].flatMap((runId) => {
    return [...judgedIn(store.read(runId), questions, store.corrections(runId), correctionsOf)];
  });
  const corrected = { ...ANSWER, urgent: false };
  expect(judged.map(({ state, labels, isFair }) => [state.text, labels, isFair])).toEqual([
    ["early", corrected, true],
    ["audit", corrected, true],
    ["hard", corrected, false],
    ["local", { urgent: false }, false],
  ]);
});

test("the filters of runs choose, and a label that two workflows have needs --workflow", async () => {
  const { judge, record } = desk();
  await judge("a", "a", { tags: ["may"] });
  await judge("b", "b");
  await judge("c", "c", { tags: ["may"], flow: { ...FLOW, name: "shop" } });
  const texts = async (...args) => linesOf(await record(...args)).map(({ text }) => text);
  expect((await record()).stderr).toContain("Choose one with --workflow");
  expect(await texts("--workflow", "desk", "--limit", "1", "--status", "complete")).toEqual(["b"]);
  expect(await texts("a", "b", "--tag", "may")).toEqual(["a"]);
});

test("a CSV file runs no formula, reads back as it was, and eval warns of its labels", async () => {
  const { judge, label, record, read, evaluateOn, cwd } = desk();
  const texts = ["=1+1", "'@x", " -2", -2, "2", "[1]", [1], 'a,"b"\nc', "a\r\nb", "", null, true];
  for (const [index, text] of texts.entries()) await judge(`r${index}`, text);
  await label("r0", { ...ANSWER, topic: "-other" });
  await record("-o", "cases.csv");
  expect(read("cases.csv").split("\n", 2)).toEqual([
    "\uFEFFtext,expected.topic,expected.urgent,expected.stars,$labels,$by,$source,$json",
    `'=1+1,'-other,true,1,corrected,ann,r0 triage,"[""expected.urgent"",""expected.stars""]"`,
  ]);
  const evaluation = await evaluateOn("cases.csv");
  expect(evaluation).toMatchObject({ texts, modelLabelled: 11 });
  expect(Object.values(evaluation.questions).map(({ wrong }) => wrong.length)).toEqual([1, 0, 0]);
  const args = [
    "eval",
    "flow.json",
    "--node",
    "triage",
    "--cases",
    "cases.csv",
    "--host",
    "host.mjs",
  ];
  expect((await docket(args, { cwd })).stderr).toContain(
    "warning: Model-labelled cases: 11 of 12.",
  );
});

test.each([
  ["cases.jsonl", (text) => text.trim()],
  // As a spreadsheet in another country saves it, with a title and a row that a person added.
  [
    "cases.csv",
    (text) =>
      `Cases\n${text.slice(1).replace(/,(?!"")/g, ";")}by hand;refund`
        .replace("true", "TRUE")
        .replaceAll("\n", "\r\n"),
  ],
])("--append adds to %s only what it lacks, and changes no row", async (file, resave) => {
  const { judge, label, record, read, evaluateOn, cwd } = desk();
  await judge("a", "=a");
  await record("-o", file, "--append");
  const before = resave(read(file));
  writeFileSync(join(cwd, file), before);
  await label("a", ANSWER);
  await judge("b", "b; c");
  await judge("c", "by hand");
  expect((await record("-o", file, "--append")).stderr).toContain("For 1 model-labelled case in");
  expect(read(file).startsWith(before)).toBe(true);
  const { texts, passed } = await evaluateOn(file);
  expect([texts.sort(), passed]).toEqual([["=a", "b; c", "by hand"], true]);
});

test("--append names the columns that a table lacks, and leaves it as it is", async () => {
  const { judge, record, read, cwd } = desk();
  await judge("a", "a");
  writeFileSync(join(cwd, "own.csv"), "text,expected.topic\nb,refund\n");
  const { code, stderr } = await record("-o", "own.csv", "--append");
  expect([code, read("own.csv")]).toEqual([2, "text,expected.topic\nb,refund\n"]);
  expect(stderr).toContain('add "expected.urgent", "expected.stars", "$labels"');
});
