import { parse, run } from "../../src/index.js";

export const document = (steps, rest = {}) => ({ version: 1, name: "test", steps, ...rest });

export const agentNode = (label, fields = {}) => ({
  node: "agent",
  label,
  instructions: "Do it.",
  state: {},
  ...fields,
});

/** Runs these steps, and gives the result with the run's events. */
export async function runSteps(steps, { input = {}, rest = {}, ...options } = {}) {
  const events = [];
  const workflow = await parse(document(steps, rest));
  const result = await run(workflow, input, { onEvent: (event) => events.push(event), ...options });
  return { ...result, events };
}
