// Five lessons on the real interpreter, with scripted adapters. examples/primer.md goes with them.
// `--json` prints every lesson's inputs, outputs, requests and events instead.
import { readFileSync } from "node:fs";
import { parse } from "docket";
import { evaluate, liftJudge } from "docket/testing";
import { parse as parseYaml } from "yaml";
import {
  countsTable,
  MAIN_SCENARIOS,
  observe,
  review,
  scenario,
  scriptedHost,
  workflow,
} from "./vendor-review/offline.mjs";

const CLASSIFIER = "evidence-classifier";
const pilot = scenario("Full pilot");

const readYaml = (name) =>
  parseYaml(readFileSync(new URL(`vendor-review/${name}`, import.meta.url), "utf8"));

async function codeAlone() {
  const check = await parse(`
version: 1
name: citation-check
steps:
  node: code
  label: known
  code: "s => s.sources.some((source) => source.id === s.citation)"
result: "{known}"
`);
  const { sources } = pilot.input;
  const runs = await Promise.all(
    ["price-list", "analyst-briefing"].map((citation) => observe(check, { sources, citation })),
  );
  const lines = runs.map(
    ({ input, output }) => `Is "${input.citation}" in the source pack? ${output}`,
  );
  return {
    title: "A code node needs no model",
    lines: [...lines, "No adapter was supplied."],
    runs,
  };
}

async function evaluateClassifier(cases, answers) {
  const replies = { [CLASSIFIER]: answers.map((status) => ({ value: { status } })) };
  const { host, requests } = scriptedHost(replies);
  const events = [];
  const options = { host, concurrency: 1, onEvent: (event) => events.push(event) };
  const output = await evaluate(liftJudge(workflow, CLASSIFIER), CLASSIFIER, cases, options);
  return { input: cases, status: output.status, output, usage: output.usage, requests, events };
}

async function judgeAlone() {
  const cases = readYaml(`${CLASSIFIER}.cases.yaml`).slice(0, 3);
  const right = await evaluateClassifier(cases, ["supported", "conflicting", "missing"]);
  const wrong = await evaluateClassifier([cases[2]], ["supported"]);
  const { correct, total } = right.output.questions.status;
  const [mistake] = wrong.output.questions.status.wrong;
  const verdict = ({ output }) => (output.passed ? "passed" : "FAILED");
  const lines = [
    ...cases.map(({ name, expected }) => `${name}: expects ${expected}`),
    `${correct} of ${total} right, from ${right.usage.judgeRequests} judge requests and ${right.usage.agentSessions} agent sessions: ${verdict(right)}.`,
    "",
    `Now an adapter answers "${mistake.answer}" where "${mistake.expected}" is expected.`,
    `The answer has a valid shape, so the run is ${wrong.status}. The expectation ${verdict(wrong)}.`,
  ];
  return { title: "A judge can be tested alone", lines, runs: [right, wrong] };
}

async function oneResearcher() {
  const { version, name, schemas, steps } = readYaml("vendor-review.yaml");
  const researcher = steps[0].branches.full.body[0].branches[1];
  const alone = await parse({ version, name, schemas, steps: researcher, result: "{security}" });
  const seen = await observe(alone, pilot.input, pilot.replies);
  const lines = [
    `The state holds: ${Object.keys(seen.input).join(", ")}`,
    `The ${researcher.label} sees: ${Object.keys(seen.requests[0].state).join(", ")}`,
    ...seen.output.findings.map(
      ({ topic, sourceId, quote }) => `- ${topic} [${sourceId}] "${quote}"`,
    ),
  ];
  return { title: "An agent sees only what its node shows it", lines, runs: [seen] };
}

async function wholeWorkflow() {
  const runs = await Promise.all(MAIN_SCENARIOS.map(review));
  return { title: "One workflow takes four paths", lines: countsTable(runs), runs };
}

async function bounds() {
  const runs = await Promise.all(
    ["Conflicting evidence", "Reviews exhausted", "Missing evidence"].map(review),
  );
  const lines = runs.flatMap(({ name, events, status, error, escalation }) => [
    `${name}:`,
    ...events
      .filter(({ type }) => type === "review")
      .map(
        ({ round, accepted, reasons }) =>
          `  review ${round + 1} ${accepted ? "accepted" : `rejected: ${reasons.join(" ")}`}`,
      ),
    `  ${[status, error?.code, escalation?.reason].filter(Boolean).join(": ")}`,
  ]);
  return { title: "Reviews are bounded, and a gap goes to a person", lines, runs };
}

const lessons = [];
for (const lesson of [codeAlone, judgeAlone, oneResearcher, wholeWorkflow, bounds]) {
  lessons.push({ lesson: lessons.length + 1, ...(await lesson()) });
}

if (process.argv.includes("--json")) {
  console.log(JSON.stringify({ lessons }, null, 2));
} else {
  const pages = lessons.map(({ lesson, title, lines }) =>
    [`Lesson ${lesson}. ${title}`, "", ...lines].join("\n"),
  );
  console.log(pages.join("\n\n"));
}
