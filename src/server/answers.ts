// Taking answers: who may give which, and what a refusal tells.
import { DocketError } from "../base/errors.js";
import { getOwn, isObject, type JsonObject } from "../base/json.js";
import { quote } from "../base/wording.js";
import type { OpenQuestion } from "../protocol/outcome.js";
import { AlreadyAnswered } from "../runs/errors.js";
import type { Runs } from "../runs/runs.js";
import { validatorOf } from "../schema/validation.js";
import type { Misfit } from "../viewer/replies.js";
import { checkMay, checkRun } from "./access.js";
import type { Exchange, Service } from "./context.js";
import { badRequest, DetailedError } from "./errors.js";
import { readBody } from "./requests.js";
import type { Caller } from "./tokens.js";

const MOST_MISFITS = 20;

/** By address, whether an answer would stand for a tool's result. A call that never began has none. */
async function toolCallsAmong(
  runs: Runs,
  runId: string,
  addresses: string[],
): Promise<Map<string, boolean>> {
  // Answering one question must not cost more for each other that is open.
  const { questions } = await (addresses.length === 1
    ? runs.questions({ runId, address: addresses[0] })
    : runs.get(runId));
  const isTool = new Map(questions.map(({ address, tool }) => [address, tool !== undefined]));
  if (addresses.every((address) => isTool.has(address))) return isTool;
  // A tool call can also be settled while it is not listed, as when its run is interrupted.
  for (const event of (await runs.read(runId)).events) {
    if (event.type === "call.start") isTool.set(event.address, event.call.kind !== "ask");
  }
  return isTool;
}

async function checkAddresses(
  runs: Runs,
  caller: Caller,
  runId: string,
  addresses: string[],
): Promise<void> {
  if (caller.may.includes("answer") && caller.may.includes("operate")) return;
  const isTool = await toolCallsAmong(runs, runId, addresses);
  for (const address of addresses) {
    if (!isTool.has(address)) {
      throw new DocketError("invalid_answer", `There is no open question at ${quote(address)}.`);
    }
    if (isTool.get(address)) checkMay(caller, ["operate"], "settling a tool call");
    else checkMay(caller, ["answer"], "answering a question");
  }
}

function misfitsOf({ address, out }: OpenQuestion, answers: JsonObject): Misfit[] {
  const value = getOwn(answers, address);
  return (value === undefined ? [] : validatorOf(out)(value)).map((violation) => {
    const { code, meant = "", advice } = violation;
    const path = violation.path.map(String);
    if (code === "missing-key") return { address, path: [...path, meant], problem: "is required" };
    const problem = advice
      ? `${violation.problem}. ${advice.replace(/\.$/, "")}`
      : violation.problem;
    return { address, path, problem };
  });
}

export async function takeAnswers(
  service: Service,
  exchange: Exchange,
  runId: string,
): Promise<void> {
  const { runs, uploads } = service;
  const { caller } = exchange.var;
  const { answers = {}, retry = [] } = await readBody(exchange, ["answers", "retry"]);
  if (!isObject(answers)) throw badRequest('"answers" must map addresses to values.');
  if (!Array.isArray(retry) || !retry.every((address) => typeof address === "string")) {
    throw badRequest('"retry" must be a list of addresses.');
  }
  const addresses = Object.keys(answers);
  if (addresses.length + retry.length === 0) throw badRequest('Give "answers" or "retry".');
  if (retry.length > 0) checkMay(caller, ["operate"], "a retry");
  await checkRun(service, caller, runId);
  await checkAddresses(runs, caller, runId, addresses);
  await uploads.checkNamed(caller, answers);
  try {
    await runs.answer(runId, { answers, retry, by: caller.name });
  } catch (error) {
    if (error instanceof AlreadyAnswered) {
      const { value, ...rest } = error.answer;
      throw new DetailedError(error, caller.may.includes("read") ? error.answer : rest);
    }
    if (!(error instanceof DocketError) || error.code !== "invalid_answer") throw error;
    const { questions } = await runs.get(runId);
    const misfits = questions.flatMap((question) => misfitsOf(question, answers));
    throw new DetailedError(error, { misfits: misfits.slice(0, MOST_MISFITS) });
  }
}
