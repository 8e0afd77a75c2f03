// Docket, through its public API. Validation, the sandbox and fsync cannot be switched off.
import { load, openStore, parse, run } from "../../dist/index.js";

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
function codeStep(index, quickJs) {
  const sum = quickJs ? `++s${index}.n` : `s${index}.n + 1`;
  return `{ node: code, label: step-${index}, code: "s${index} => ${sum}", as: n }`;
}

function chainText({ steps, loop, code, quickJs }) {
  const step = code ? (index) => codeStep(index, quickJs) : toolStep;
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
