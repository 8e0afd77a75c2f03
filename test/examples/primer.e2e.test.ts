import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/cli.js";

const script = (file, ...args) =>
  execFileSync(process.execPath, [join(ROOT, "examples", file), ...args], {
    encoding: "utf8",
    maxBuffer: 2 ** 26,
  });
const [citation, judge, researcher, scenarios, bounds] = JSON.parse(
  script("primer.mjs", "--json"),
).lessons;

test("code tells a known citation from an unknown one, with no request", () => {
  expect(citation.runs).toMatchObject([
    { output: true, requests: [] },
    { output: false, requests: [] },
  ]);
});

test("the classifier alone makes one request for each case, and a wrong answer fails", () => {
  const [right, wrong] = judge.runs;
  expect(right.requests.map(({ kind }) => kind)).toEqual(["judge", "judge", "judge"]);
  expect(right.requests[0].questions.status.instructions).toContain("Missing outranks conflicting");
  expect(right.output).toMatchObject({ passed: true, questions: { status: { accuracy: 1 } } });
  expect(wrong).toMatchObject({ status: "complete", output: { passed: false } });
});

test("a researcher sees its projection, and gives three cited findings", () => {
  const [{ requests, output }] = researcher.runs;
  expect(requests.map(({ state }) => Object.keys(state))).toEqual([
    ["vendor", "requiredTopics", "sources"],
  ]);
  expect(output.findings.map(({ sourceId }) => sourceId)).toEqual([
    "security-overview",
    "security-overview",
    "data-agreement",
  ]);
});

test("the adapters see exactly the calls of the table, and the engine counts the same", () => {
  expect(
    scenarios.runs.map(({ name, counts, status }) => [name, ...Object.values(counts), status]),
  ).toEqual([
    ["Full pilot", 3, 3, 1, "complete"],
    ["Conflicting evidence", 4, 4, 2, "complete"],
    ["Quick question", 2, 3, 1, "complete"],
    ["Missing evidence", 2, 2, 0, "escalated"],
  ]);
  for (const { usage, counts } of scenarios.runs) expect(usage).toMatchObject(counts);
});

test("reviews stop at two, and an escalation keeps the evidence", () => {
  const verdicts = ({ events }) =>
    events.filter(({ type }) => type === "review").map(({ accepted }) => accepted);
  expect(bounds.runs.map(verdicts)).toEqual([[false, true], [false, false], []]);
  expect(bounds.runs.map(({ status }) => status)).toEqual(["complete", "failed", "escalated"]);
  expect(bounds.runs[2].escalation.state.evidence).toHaveLength(3);
});

test("the primer's page shows what the primer prints", () => {
  const page = readFileSync(join(ROOT, "examples/primer.md"), "utf8");
  const lines = script("primer.mjs").split("\n");
  expect(lines.filter((line) => !page.includes(line))).toEqual([]);
});

test("npm start prints the report and the counts", () => {
  expect(script("vendor-review/start.mjs")).toMatch(
    /Recommendation: proceed[\s\S]*Full pilot +3 +3 +1 +complete/,
  );
});
