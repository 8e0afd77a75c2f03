// Mastra, with its checks of each step's input and its step events switched off. In memory a
// workflow has no storage at all, which is fastest.
import { join } from "node:path";
import { createStep, createWorkflow } from "@mastra/core/workflows";
import { z } from "zod";

const SCHEMAS = { inputSchema: z.any(), outputSchema: z.any() };

function stepOf(id, work) {
  return createStep({ id, ...SCHEMAS, execute: ({ inputData }) => work(inputData) });
}

function workflowOf(id, directory) {
  const options = { validateInputs: false, emitStepEvents: false };
  // Version 1 writes the whole run again after every step.
  if (directory) options.storageVersion = 2;
  return createWorkflow({ id, ...SCHEMAS, options });
}

async function register(workflow, directory) {
  workflow.commit();
  if (directory) {
    const { Mastra } = await import("@mastra/core/mastra");
    const { LibSQLStore } = await import("@mastra/libsql");
    const storage = new LibSQLStore({ id: "bench", url: `file:${join(directory, "mastra.db")}` });
    await new Mastra({ workflows: { workflow }, storage, logger: false }).getStorage().init();
  }
}

async function runner(workflow, directory) {
  await register(workflow, directory);
  return async (inputData) => {
    const run = await workflow.createRun();
    const { status, result, error } = await run.start({ inputData });
    if (status !== "success") throw new Error(JSON.stringify(error));
    return result;
  };
}

// The documents stay in the run's input, so that no step's output has to carry them.
export function chain({ steps, loop, call, directory }) {
  const workflow = workflowOf("chain", directory);
  const execute = async ({ inputData, getInitData }) => ({
    n: await call(inputData.n),
    documents: getInitData().documents.length,
  });
  const step = (index) => createStep({ id: `step-${index}`, ...SCHEMAS, execute });
  if (loop) workflow.dountil(step(0), async ({ inputData }) => inputData.n === steps);
  else for (let index = 0; index < steps; index++) workflow.then(step(index));
  return runner(workflow, directory);
}

export async function fanOut({ concurrency, call, directory }) {
  const workflow = workflowOf("fan-out", directory).foreach(stepOf("step", call), { concurrency });
  const run = await runner(workflow, directory);
  return ({ items }) => run(items);
}

// A step for each node, but for the body of the loop: that is one step, to spare Mastra the cost
// of a nested workflow.
export async function vendorReview({ directory }) {
  const { STEPS, accept, finish, isEscalated, needsRewrite, writeAndCheck } = await import(
    "../vendor-review/steps.mjs"
  );
  // The request stays in the run's input, so that no step's output has to carry its sources.
  const adding = (id, work = STEPS[id]) =>
    createStep({
      id,
      ...SCHEMAS,
      async execute({ inputData, getInitData }) {
        const found = id === "scope" ? {} : inputData;
        return { ...found, ...(await work({ ...getInitData(), ...found })) };
      },
    });
  const at = (depth, id) => [async ({ inputData }) => inputData.depth === depth, adding(id)];
  const joinBranches = (branches) => {
    const state = Object.assign({}, ...Object.values(branches));
    return state.depth === "quick" ? state : { ...state, ...STEPS.joinFindings(state) };
  };
  const workflow = workflowOf("vendor-review", directory)
    .then(adding("scope"))
    .branch([
      at("quick", "checkFacts"),
      at("full", "researchProduct"),
      at("full", "researchSecurity"),
    ])
    .then(stepOf("joinFindings", joinBranches))
    .then(adding("keepQuoted"))
    .then(adding("classify"))
    .then(adding("decide"))
    .then(adding("rule", (state) => state.gate.needsSenior && STEPS.rule(state)))
    .dowhile(
      adding("write", (state) => !isEscalated(state) && writeAndCheck(STEPS, state)),
      async ({ inputData }) => needsRewrite(inputData),
    );
  const run = await runner(workflow, directory);
  return async (input) => finish(await run(accept(input)));
}

// The question and the step after it are one step, which spares Mastra a nested workflow.
export async function questions({ items, call, directory }) {
  const execute = ({ inputData, resumeData, suspend }) =>
    resumeData ? call(resumeData.n) : suspend({ item: inputData });
  const step = createStep({ id: "step", ...SCHEMAS, execute });
  // With less concurrency it would stop before all the questions are open.
  const workflow = workflowOf("questions", directory).foreach(step, { concurrency: items.length });
  await register(workflow, directory);
  return async () => {
    const run = await workflow.createRun();
    await run.start({ inputData: items });
    return (forEachIndex, n) => run.resume({ step, forEachIndex, resumeData: { n } });
  };
}
