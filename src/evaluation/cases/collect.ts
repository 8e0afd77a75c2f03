// Cases from past runs. A journal holds what a judge was shown, not the state that it was made
// from, so each run is replayed with the judge changed to show that state instead.

import { Failure } from "../../base/errors.js";
import { copy, getOwn, type Json, type JsonObject, setOwn } from "../../base/json.js";
import { defaultColumn, MODEL_LABELLED } from "../../check/cases/cases.js";
import type { Judging } from "../../check/cases/judge.js";
import { keysRead } from "../../check/cases/judge.js";
import { Cancellation } from "../../engine/cancellation.js";
import { interpret } from "../../engine/interpret.js";
import type { Port } from "../../engine/port.js";
import { Waiting } from "../../engine/stops.js";
import type { Call, JudgeCall, Reply } from "../../protocol/calls.js";
import { type CorrectionsOf, type Judgement, judgementsIn } from "../../protocol/judgements.js";
import { isLearned } from "../../protocol/model-names.js";
import type { RunRecord } from "../../protocol/run-record.js";
import { sandboxVersionOf } from "../../protocol/sandbox.js";
import { Past } from "../../runtime/past.js";
import { withRecordedCode } from "../../runtime/recorded-code.js";
import { thisProcess } from "../../runtime/this-process.js";
import { findJudge } from "../lift.js";
import { CASE, planOf } from "../plan.js";
import { toVerdict } from "../verdicts.js";

export interface RecordedCase {
  state: JsonObject;
  /** The field for `expected`. */
  column: string;
  expected: Json;
  /** `$labels` and `$by` say who labelled it, and `$source` where it is from. */
  about: JsonObject;
}

/** One execution of the judge's node. Only a sift makes several calls. */
interface Execution {
  state: JsonObject;
  addresses: string[];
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

  function note(call: JudgeCall): void {
    const shown = call.request.state as JsonObject;
    const state = node.node === "sift" ? (shown.context as JsonObject) : shown;
    const execution = executions.get(call.nodeAddress) ?? { state, addresses: [] };
    execution.addresses.push(call.address);
    executions.set(call.nodeAddress, execution);
  }

  async function answer(call: Call): Promise<Reply> {
    const end = past.calls.get(call.address)?.end;
    const reply = end?.status === "complete" ? end.reply : undefined;
    if (call.kind === "judge" && call.node === name) note(call);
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

/**
 * A person's label where there is one, and else the real judge's answer. Undefined if that leaves
 * none: to take a learned judge's own answer would test or train it on itself.
 */
function labelsOf(
  node: Judging,
  judgements: Judgement[],
  correctionsOf: CorrectionsOf,
): Pick<RecordedCase, "expected" | "about"> | undefined {
  const items = new Map<string, JsonObject>();
  const questions = new Set<string>();
  const origins = new Set<string>();
  const people = new Set<string>();
  for (const { call, reply, answers } of judgements) {
    const corrections = correctionsOf(call.request);
    for (const [id, answer] of Object.entries(answers)) {
      const item = node.node === "sift" ? id.slice(0, id.indexOf(".") + 1) : "";
      const question = id.slice(item.length);
      const labels = items.get(item) ?? {};
      items.set(item, labels);
      questions.add(question);
      const correction = getOwn(corrections, id);
      if (!correction && isLearned(reply.model)) continue;
      const { label } = toVerdict(node, question, answer);
      setOwn(labels, question, correction?.label ?? label);
      if (!correction) origins.add(MODEL_LABELLED);
      else origins.add(correction.label === label ? "confirmed" : "corrected");
      if (correction?.by) people.add(correction.by);
    }
  }
  const $labels = [MODEL_LABELLED, "corrected", "confirmed"].find((it) => origins.has(it));
  if ($labels === undefined) return undefined;
  const each = [...items.values()].map((labels) =>
    questions.size === 1 ? (Object.values(labels)[0] ?? null) : labels,
  );
  return {
    expected: node.node === "sift" ? each : (each[0] as Json),
    about: { $labels, ...(people.size > 0 && { $by: [...people].join(", ") }) },
  };
}

/** One case for each time that the judge answered, and how many were local and so have no label. */
export async function casesOf(
  record: RunRecord,
  label: string,
  correctionsOf: CorrectionsOf = () => ({}),
): Promise<{ cases: RecordedCase[]; unconfirmed: number }> {
  // An evaluation holds a child's judge without its parents, and each state under one key.
  const evaluated = planOf(record)?.judge;
  const { node, name } = findJudge(
    record.definition,
    label === evaluated?.name ? evaluated.node.label : label,
  );
  const keys = keysRead(node);
  const answered = new Map([...judgementsIn(record.events)].map((it) => [it.call.address, it]));
  const cases: RecordedCase[] = [];
  let unconfirmed = 0;
  for (const [address, execution] of await replay(record, name)) {
    const judgements = execution.addresses.flatMap((it) => answered.get(it) ?? []);
    if (judgements.length < execution.addresses.length) continue;
    const labels = labelsOf(node, judgements, correctionsOf);
    if (!labels) {
      unconfirmed++;
      continue;
    }
    const read = Object.entries(execution.state).filter(([key]) => keys?.includes(key) ?? true);
    const state = evaluated ? (execution.state[CASE] as JsonObject) : Object.fromEntries(read);
    cases.push({
      state,
      column: defaultColumn(Object.keys(state)),
      expected: labels.expected,
      about: { ...labels.about, $source: `${record.runId} ${address}` },
    });
  }
  return { cases, unconfirmed };
}
