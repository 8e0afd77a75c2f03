// Workflows and hosts that the evaluation tests share.
import { casesOf } from "../../src/evaluation/cases/collect.js";
import { fieldsOf } from "../../src/evaluation/cases/recorded-file.js";
import { parse } from "../../src/index.js";
import { document } from "../support/workflows.js";

export const yesNo = (description = "Is it?") => ({ type: "boolean", description });
export const oneOf = (...options) => ({ type: "string", enum: options, description: "Which?" });
export const questions = (properties) => ({ type: "object", properties });

export const judgeNode = (properties, fields = {}) => ({
  node: "judge",
  label: "triage",
  state: ["text"],
  out: questions(properties),
  ...fields,
});

export const TOPIC = judgeNode({ topic: oneOf("refund", "delivery", "other") });

export const workflowOf = (steps, rest = {}) => parse(document(steps, rest));

/** A choice with this probability, and the rest shared evenly. */
export function choice(chosen, probability, options = ["refund", "delivery", "other"]) {
  const rest = (1 - probability) / (options.length - 1);
  const shares = options.map((option) => [option, option === chosen ? probability : rest]);
  return { type: "choice", choice: chosen, probabilities: Object.fromEntries(shares) };
}

/** A host that keeps its requests, without what differs from one run to another. */
export function recording(reply) {
  const requests = [];
  async function judge(request) {
    const { label, model, state, questions } = request;
    requests.push({ label, model, state, questions });
    return reply(request);
  }
  return { requests, judge };
}

/** Takes the first option, or says yes. */
export function firstOptions({ questions }) {
  const values = Object.entries(questions).map(([id, { type, criteria }]) => [
    id,
    type === "noul" || Object.keys(criteria)[0],
  ]);
  return { value: Object.fromEntries(values) };
}

/** The cases of a run, as the lines of `docket record --node` hold them. */
export const recordedCases = async (record, label) =>
  (await casesOf(record, label)).cases.map(fieldsOf);
