// Docket, through its public API. Validation, the sandbox and fsync cannot be switched off.
import { existsSync } from "node:fs";

/** `run.mjs --beside` sets the variable, to measure another build. */
const ROOT = process.env.BENCH_BUILD ?? new URL("../../", import.meta.url);
const { load, openStore, parse, resume, run } = await import(new URL("dist/index.js", ROOT));

function runner(workflow, host, directory) {
  const store = directory && openStore(directory);
  return async (input) => {
    const result = await run(workflow, input, { host, store });
    if (result.status !== "complete") throw new Error(JSON.stringify(result.error));
    return result.output;
  };
}

// The peers run a step again if a crash cuts it off, which is what `repeatable` allows.
function hostFor({ call, repeatable = true }) {
  return { tools: { increment: { repeatable, run: ({ n }) => call(n) } } };
}

function toolStep(index) {
  return `{ node: tool, label: step-${index}, tool: increment, args: { n: "{n}" }, as: n }`;
}

/** Each has different code, as in a real workflow. */
function codeStep(index, { quickJs, documents }) {
  const state = `s${index}`;
  // Docket's own evaluator has no `new`.
  const next = `${state}.n + ${quickJs ? "new Array(1).length" : "1"}`;
  const sum = documents ? `${state}.documents.length && ${next}` : next;
  return `{ node: code, label: step-${index}, code: "${state} => ${sum}", as: n }`;
}

function chainText(workload) {
  const { steps, loop, code } = workload;
  const step = code ? (index) => codeStep(index, workload) : toolStep;
  const nodes = loop
    ? [`{ node: loop, label: all, until: n == ${steps}, maxIters: ${steps}, body: ${step(0)} }`]
    : Array.from({ length: steps }, (_, index) => step(index));
  return `version: 1
name: chain
steps:${nodes.map((node) => `\n  - ${node}`).join("")}
result: { n: "{n}", documents: "{documents.length}" }`;
}

export async function chain(workload) {
  return runner(await parse(chainText(workload)), hostFor(workload), workload.directory);
}

export async function fanOut(workload) {
  const workflow = await parse(`
    version: 1
    name: fan-out
    steps:
      - node: map
        label: each
        items: "{items}"
        concurrency: ${workload.concurrency}
        body: { node: tool, label: step, tool: increment, args: { n: "{item}" } }
    result: "{each}"
  `);
  return runner(workflow, hostFor(workload), workload.directory);
}

export async function vendorReview({ directory }) {
  const { ask } = await import("../vendor-review/case.mjs");
  const file = new URL("../../examples/vendor-review/vendor-review.yaml", import.meta.url);
  const answer = async ({ label, state }) => ({ value: await ask(label, state) });
  return runner(await load(file), { judge: answer, agent: answer }, directory);
}

export async function questions({ items, directory, ...workload }) {
  const workflow = await parse(`
    version: 1
    name: questions
    steps:
      - node: map
        label: each
        items: "{items}"
        body:
          - { node: ask, label: n, question: "How many for {item}?", out: { type: number } }
          - { node: tool, label: step, tool: increment, args: { n: "{n}" } }
  `);
  const options = { host: hostFor(workload), store: openStore(directory) };
  const service = new URL("dist/runs/index.js", ROOT);
  // A build from before the run service can only resume.
  const runs = existsSync(service) && (await (await import(service)).openRuns(options));
  let runId;
  return async () => {
    // Or the last run would store its stop in the middle of this one's answers.
    if (runs && runId) await runs.result(runId);
    ({ runId } = await run(workflow, { items }, options));
    return (index, n) => {
      const answers = { [`each[${index}]/n`]: n };
      return runs ? runs.answer(runId, { answers }) : resume(runId, { ...options, answers });
    };
  };
}

/** Four nodes, each with keys of its own, which read what the stage before them wrote. */
function stage(n) {
  return `
  - node: agent
    label: draft${n + 1}
    instructions: Improve the text.
    state: [draft${n}]
    out: Draft
  - { node: judge, label: review${n}, state: [draft${n + 1}], out: Review }
  - { node: code, label: size${n}, code: "s => s.draft${n + 1}.text.length" }
  - node: escalate
    label: stop${n}
    when: size${n} > 500 && !review${n}.clear
    reason: "Unclear: {draft${n + 1}.text}"`;
}

export function validation({ nodes }) {
  const text = `version: 1
name: stages
schemas:
  Draft: { type: object, required: [text], properties: { text: { type: string } } }
  Review: { type: object, properties: { clear: { type: boolean, description: "Is it clear?" } } }
input: { type: object, required: [draft0], properties: { draft0: { $ref: "#/schemas/Draft" } } }
steps:${Array.from({ length: nodes / 4 }, (_, n) => stage(n)).join("")}`;
  return async () => (await parse(text)).diagnostics;
}
