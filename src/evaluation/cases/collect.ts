// Cases from past runs. A journal holds what a judge was shown, not the state that it was made
// from, so each run is replayed with the judge changed to show that state instead.

import { Failure } from "../../base/errors.js";
import { copy, type Json, type JsonObject, setOwn } from "../../base/json.js";
import { defaultColumn } from "../../check/cases/cases.js";
import type { Judging } from "../../check/cases/judge.js";
import { keysRead } from "../../check/cases/judge.js";
import { Cancellation } from "../../engine/cancellation.js";
import { interpret } from "../../engine/interpret.js";
import type { Port } from "../../engine/port.js";
import { Waiting } from "../../engine/stops.js";
import { readAnswers } from "../../language/answers.js";
import type { Call, JudgeCall, Reply } from "../../protocol/calls.js";
import type { JudgeReply } from "../../protocol/host.js";
import type { RunRecord } from "../../protocol/run-record.js";
import { sandboxVersionOf } from "../../protocol/sandbox.js";
import { Past } from "../../runtime/past.js";
import { withRecordedCode } from "../../runtime/recorded-code.js";
import { thisProcess } from "../../runtime/this-process.js";
import { findJudge } from "../lift.js";
import { CASE, planOf } from "../plan.js";
import { toVerdict } from "../verdicts.js";

/** One execution of the judge's node. Only a sift makes several calls. */
interface Execution {
  state: JsonObject;
  calls: [JudgeCall, JudgeReply | undefined][];
}

/**
 * Why tool calls were refused before they were made, by address. A replay has no host to give the
 * tools' parameters, so it cannot refuse them by itself.
 */
function refusalsIn({ events }: RunRecord): Map<string, string> {
  const refusals = new Map<string, string>();
  for (const event of events) {
    if (event.type === "tool.handled" && "error" in event && event.error !== undefined)
      refusals.set(event.address, event.error);
    if (event.type === "node.end" && event.error?.code === "invalid_arguments")
      refusals.set(event.address, event.error.message);
  }
  return refusals;
}

/** By the node's address. */
async function replay(record: RunRecord, name: string): Promise<Map<string, Execution>> {
  const definition = copy(record.definition);
  const { node } = findJudge(definition, name);
  node.state = "{$}";
  const past = new Past(record.events);
  const refusals = refusalsIn(record);
  const executions = new Map<string, Execution>();

  function note(call: JudgeCall, reply: JudgeReply | undefined): void {
    const shown = call.request.state as JsonObject;
    const state = node.node === "sift" ? (shown.context as JsonObject) : shown;
    const execution = executions.get(call.nodeAddress) ?? { state, calls: [] };
    execution.calls.push([call, reply]);
    executions.set(call.nodeAddress, execution);
  }

  async function answer(call: Call): Promise<Reply> {
    const end = past.calls.get(call.address)?.end;
    const reply = end?.status === "complete" ? end.reply : undefined;
    if (call.kind === "judge" && call.node === name) note(call, reply as JudgeReply | undefined);
    if (reply) return reply;
    if (end?.status === "failed" && call.caught)
      throw new Failure(end.error.code, end.error.message);
    const refusal =
      call.kind === "tool" && !past.calls.has(call.address) && refusals.get(call.address);
    if (refusal) throw new Failure("invalid_arguments", refusal);
    // This stops its own branch or item only, and the others go as far as they went.
    throw new Waiting([]);
  }

  const { runCode, openScript } = thisProcess(record.runId, sandboxVersionOf(record));
  const port: Port = {
    call: answer as Port["call"],
    runCode,
    openScript,
    async wait() {},
    async waitUntil() {},
    countReview() {},
    describeTool: (tool) => ({ name: tool }),
    models: record.models,
    serial: true,
  };
  await interpret(definition, record.input, withRecordedCode(port, past), new Cancellation());
  return executions;
}

/** The judge's answers as a case writes them, or undefined if a call got none. */
function answersOf(node: Judging, { calls }: Execution): Json | undefined {
  const items = new Map<string, JsonObject>();
  for (const [{ request }, reply] of calls) {
    if (!reply) return undefined;
    for (const [id, answer] of Object.entries(readAnswers(request.questions, reply))) {
      const item = node.node === "sift" ? id.slice(0, id.indexOf(".") + 1) : "";
      const question = id.slice(item.length);
      const labels = items.get(item) ?? {};
      setOwn(labels, question, toVerdict(node, question, answer).label);
      items.set(item, labels);
    }
  }
  const answers = [...items.values()].map((labels) =>
    Object.keys(labels).length === 1 ? (Object.values(labels)[0] as Json) : labels,
  );
  return node.node === "sift" ? answers : answers[0];
}

async function casesOf(record: RunRecord, label: string): Promise<JsonObject[]> {
  // An evaluation holds a child's judge without its parents, and each state under one key.
  const evaluated = planOf(record)?.judge;
  const { node, name } = findJudge(
    record.definition,
    label === evaluated?.name ? evaluated.node.label : label,
  );
  const keys = keysRead(node);
  return [...(await replay(record, name))].flatMap(([address, execution]) => {
    const answers = answersOf(node, execution);
    if (answers === undefined) return [];
    const read = Object.entries(execution.state).filter(([key]) => keys?.includes(key) ?? true);
    const state = evaluated ? (execution.state[CASE] as JsonObject) : Object.fromEntries(read);
    return {
      ...state,
      [defaultColumn(Object.keys(state))]: answers,
      $labels: "model-labelled",
      $source: `${record.runId} ${address}`,
    };
  });
}

/**
 * One case for each time that the judge answered in these runs. Its own answers are the expected
 * ones, and are marked as such for a person to correct.
 */
export async function collectCases(records: RunRecord[], label: string): Promise<JsonObject[]> {
  const cases: JsonObject[][] = [];
  for (const record of records) cases.push(await casesOf(record, label));
  return cases.flat();
}
