import { DocketError } from "../base/errors.js";
import { copy, type Json } from "../base/json.js";
import { type Journal, journalOf, type Store } from "../journal/store.js";
import type { Writer } from "../journal/writer.js";
import type { Definition, Node } from "../language/definition.js";
import type { EventOf } from "../protocol/events.js";
import { isFinished, type RunResult } from "../protocol/outcome.js";
import { goesOnNow } from "./deadlines.js";
import { holdsFileObjects } from "./files.js";
import { handedHashes, storeHandedFiles } from "./handed-files.js";
import { hostResponder } from "./host-responder.js";
import { Meter, mergeBudget } from "./meter.js";
import { checkSignal } from "./options.js";
import { Past } from "./past.js";
import { type Decisions, readDecisions } from "./questions.js";
import type { Responder } from "./responder.js";
import { ReusableReplies } from "./reuse.js";
import { failuresReportedAs } from "./side-effects.js";
import { type OwnOptions, startOf, type Walk, type WalkOptions, walk } from "./walk.js";

export interface ResumeOptions extends WalkOptions, Decisions {
  store: Store;
}

function finishedResult(journal: Journal, runId: string, decisions: Decisions): RunResult {
  const reader = journal.reader(runId);
  // Any answer is refused. The events are read only to say why.
  const hasAnswers = Object.keys(decisions.answers ?? {}).length > 0;
  readDecisions(new Past(hasAnswers ? reader.events() : []), decisions);
  const { type, address, time, ...ending } = reader.lastEvent() as EventOf<"run.end">;
  return copy({ ...ending, state: reader.state() } as RunResult);
}

/** What is left of the run that this one reuses, unless that has been deleted since. */
function stillReusable(journal: Journal, reuse: string, past: Past): ReusableReplies | undefined {
  if (!journal.has(reuse)) return undefined;
  const reusable = new ReusableReplies(journal.reader(reuse).events());
  const borrowers = past.reused().filter(({ start }) => !reusable.takeOwn(start.call, start.model));
  for (const { start } of borrowers) reusable.takeAny(start.call, start.model);
  return reusable;
}

/** The workflow without the steps that are over, whose tools the host need no longer have. */
function stepsLeft(definition: Definition, { nodeEnds }: Past): Definition {
  function nodesLeft(block: Node[]): Node[] {
    const lastOver = block.findLastIndex(({ label }) => {
      const end = nodeEnds.get(label);
      return end?.status === "complete" || end?.caught;
    });
    // Only in these kinds does each inner node run once, with its label as its address.
    return block.slice(lastOver + 1).map((node) => {
      if (node.node === "parallel") return { ...node, branches: node.branches.map(nodesLeft) };
      return node.node === "group" ? { ...node, body: nodesLeft(node.body) } : node;
    });
  }
  return { ...definition, steps: nodesLeft(definition.steps) };
}

/** Everything that can refuse the resume comes before the first write. */
async function prepare(
  responder: Responder,
  runId: string,
  writer: Writer,
  options: Omit<ResumeOptions, "host">,
): Promise<Walk> {
  const journal = journalOf(options.store);
  const reader = journal.reader(runId);
  const header = reader.header();
  const past = new Past(reader.events());
  const given = holdsFileObjects(options.answers)
    ? await storeHandedFiles(options.answers, journal)
    : options.answers;
  const answers = readDecisions(past, { ...options, answers: given });
  const hashes = handedHashes(answers, (hash) => journal.hasFile(hash), !!responder.scripted);
  const meter = new Meter(mergeBudget(past.budget, options.budget));
  past.charge(meter);
  responder.check(
    options.retry?.length ? header.definition : stepsLeft(header.definition, past),
    header.models,
  );
  const memory = {
    past,
    reusable: header.reuse === undefined ? undefined : stillReusable(journal, header.reuse, past),
    answers: new Map(answers.map((answer) => [answer.address, answer])),
    retry: new Set([...(options.retry ?? []), ...failuresReportedAs(past.ending?.error, past)]),
  };

  const start = startOf(header, meter.budget, true);
  writer.usage = () => meter.usage;
  if (hashes.length > 0) writer.holdFiles(hashes);
  for (const event of [start, ...answers]) writer.append(event);
  await writer.flush();
  return { header, start, responder, meter, writer, memory };
}

async function resumeOnce(
  responder: Responder,
  runId: string,
  options: Omit<ResumeOptions, "host"> & OwnOptions,
): Promise<RunResult> {
  checkSignal(options.signal);
  const journal = journalOf(options.store);
  const finished = (): boolean => isFinished(journal.summary(runId).status);
  if (finished()) return finishedResult(journal, runId, options);
  const writer = journal.claim(runId);
  let prepared: Walk | undefined;
  try {
    // Another process may have finished it just before the claim.
    if (finished()) return finishedResult(journal, runId, options);
    prepared = await prepare(responder, runId, writer, options);
  } finally {
    if (!prepared) writer.close();
  }
  return walk(prepared, options);
}

/** Resumes a run for as long as it stops only for something that is already due. */
export async function resumeWhileDue(
  responder: Responder,
  stopped: RunResult,
  { store, signal, step, onEvent, watch }: Omit<ResumeOptions, "host"> & OwnOptions,
): Promise<RunResult> {
  let result = stopped;
  try {
    while (goesOnNow(result, Date.now()))
      result = await resumeOnce(responder, result.runId, { store, signal, step, onEvent, watch });
  } catch (error) {
    // Whatever wakes due runs may have been quicker.
    if (!(error instanceof DocketError && error.code === "run_claimed")) throw error;
  }
  return result;
}

/** As `resume`, with something other than a host to answer the calls. */
export async function resumeWith(
  responder: Responder,
  runId: string,
  options: Omit<ResumeOptions, "host"> & OwnOptions,
): Promise<RunResult> {
  return resumeWhileDue(responder, await resumeOnce(responder, runId, options), options);
}

/**
 * Goes on with a stored run, making no recorded call again. A run that is complete or escalated
 * just gives its result. Throws only if nothing has started.
 */
export async function resume<Output = Json>(
  runId: string,
  options: ResumeOptions,
): Promise<RunResult<Output>> {
  const result = await resumeWith(hostResponder(options?.host ?? {}), runId, { ...options });
  return result as RunResult<Output>;
}
