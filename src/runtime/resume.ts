import { DocketError, hasCode } from "../base/errors.js";
import { copy, type Json } from "../base/json.js";
import { quote } from "../base/wording.js";
import type { Reader } from "../journal/reader.js";
import { type Journal, journalOf, type Store } from "../journal/store.js";
import type { Writer } from "../journal/writer.js";
import type { EventOf } from "../protocol/events.js";
import { isFinished, type RunResult } from "../protocol/outcome.js";
import type { RunHeader } from "../protocol/run-record.js";
import { goesOnNow, isDue } from "./deadlines.js";
import { holdsFileObjects } from "./files.js";
import { handedHashes, storeHandedFiles } from "./handed-files.js";
import { hostResponder } from "./host-responder.js";
import { Meter, mergeBudget } from "./meter.js";
import { checkIdIsText, checkSignal } from "./options.js";
import { Past } from "./past.js";
import { type Decisions, readDecisions, readPosted, runTerminated } from "./questions.js";
import type { Responder } from "./responder.js";
import { ReusableReplies } from "./reuse.js";
import { failuresReportedAs } from "./side-effects.js";
import { checkStepsLeft } from "./steps-left.js";
import { type OwnOptions, startOf, type Walk, type WalkOptions, walk } from "./walk.js";

export interface ResumeOptions extends WalkOptions, Decisions {
  store: Store;
}

type OwnResumeOptions = Omit<ResumeOptions, "host"> & OwnOptions;

function finishedResult(journal: Journal, runId: string, decisions: Decisions): RunResult {
  const reader = journal.reader(runId);
  // Any answer is refused. The events are read only to say why.
  const hasAnswers = Object.keys(decisions.answers ?? {}).length > 0;
  readDecisions(new Past(hasAnswers ? reader.events() : []), decisions);
  return storedResult(reader) as RunResult;
}

/** The result of a run that has stopped. Undefined if somebody has resumed it. */
export function storedResult(reader: Reader): RunResult | undefined {
  const { type, address, time, ...ending } = reader.lastEvent() as EventOf<"run.end">;
  const state = type === "run.end" ? reader.state() : undefined;
  return state && copy({ ...ending, state } as RunResult);
}

/** What is left of the run that this one reuses, unless that has been deleted since. */
function stillReusable(
  journal: Journal,
  header: RunHeader,
  past: Past,
): ReusableReplies | undefined {
  const { reuse } = header;
  if (reuse === undefined || !journal.has(reuse)) return undefined;
  const reusable = new ReusableReplies(journal.reader(reuse).events(), header);
  const borrowers = past.reused().filter(({ start }) => !reusable.takeOwn(start.call, start.model));
  for (const { start } of borrowers) reusable.takeAny(start.call, start.model);
  return reusable;
}

/** Everything that can refuse the resume comes before the first write. */
async function prepare(
  responder: Responder,
  runId: string,
  writer: Writer,
  options: OwnResumeOptions,
): Promise<Walk> {
  const journal = journalOf(options.store);
  const reader = journal.reader(runId);
  const header = reader.header();
  const past = new Past(reader.events());
  const given = holdsFileObjects(options.answers)
    ? await storeHandedFiles(options.answers, journal)
    : options.answers;
  const posted = readPosted(writer.mailbox, past);
  const answers = readDecisions(past, { ...options, answers: given });
  const hashes = handedHashes(answers, (hash) => journal.hasFile(hash), !!responder.scripted);
  const contested = answers.find(({ address }) => posted.retry.includes(address));
  if (contested)
    throw new DocketError(
      "invalid_answer",
      `A retry of ${quote(contested.address)} is already ordered.`,
    );
  const retry = [...posted.retry, ...(options.retry ?? [])];
  const meter = new Meter(mergeBudget(past.budget, options.budget));
  past.charge(meter);
  const checkCall = checkStepsLeft(responder, header, past);
  const reported = options.decisionsOnly ? undefined : past.ending?.error;
  const memory = {
    past,
    checkCall,
    reusable: stillReusable(journal, header, past),
    answers: new Map([...posted.answers, ...answers].map((answer) => [answer.address, answer])),
    retry: new Set([...retry, ...failuresReportedAs(reported, past)]),
    isPosted: (address: string) => writer.mailbox.atLast(address) !== undefined,
  };

  const start = startOf(header, meter.budget, true);
  writer.usage = () => meter.usage;
  if (hashes.length > 0) writer.holdFiles(hashes);
  if (options.managed) writer.manage();
  for (const { address } of answers) writer.mailbox.expectNone(address);
  for (const address of options.retry ?? []) {
    if (!posted.retry.includes(address)) writer.mailbox.expectNone(address);
    writer.withdraw(address);
  }
  writer.append(start);
  for (const answer of posted.answers) {
    writer.append(answer);
    writer.mailbox.take(answer.address);
  }
  for (const answer of answers) writer.append(answer);
  // An order to retry holds for this walk alone, so it is gone from the disk before the walk starts.
  for (const address of posted.retry) writer.mailbox.take(address);
  await writer.flush();
  return { header, start, responder, meter, writer, memory };
}

/** Undefined if `isWanted` says no, which it is asked once the run is claimed. */
async function resumeOnce(
  responder: Responder,
  runId: string,
  options: OwnResumeOptions,
  isWanted: () => boolean,
): Promise<RunResult | undefined> {
  const writer = journalOf(options.store).claim(runId);
  let prepared: Walk | undefined;
  try {
    if (isWanted()) prepared = await prepare(responder, runId, writer, options);
  } finally {
    if (!prepared) writer.close();
  }
  return prepared && walk(prepared, options);
}

/** As `resumeOnce`, but also undefined if another process has the run. */
async function resumeIfFree(
  ...args: Parameters<typeof resumeOnce>
): Promise<RunResult | undefined> {
  try {
    return await resumeOnce(...args);
  } catch (error) {
    if (hasCode(error, "run_claimed")) return undefined;
    throw error;
  }
}

/** Resumes a run for as long as it stops only for something that is already due, or answered. */
export async function resumeWhileDue(
  responder: Responder,
  stopped: RunResult,
  { store, signal, step, parking, managed, onEvent, watch, onWalk }: OwnResumeOptions,
): Promise<RunResult> {
  const journal = journalOf(store);
  const { runId } = stopped;
  const options = { store, signal, step, parking, managed, onEvent, watch, onWalk };
  const isWaiting = (): boolean => journal.standing(runId).status === "waiting";
  let result = stopped;
  while (result.status === "waiting" && !parking?.cancelled && journal.isOpen) {
    const now = Date.now();
    if (!goesOnNow(result, now) && !isDue(journal.standing(runId), now)) break;
    const next = await resumeIfFree(responder, runId, options, isWaiting);
    if (!next) break;
    result = next;
  }
  return result;
}

/**
 * Resumes a run that is due or interrupted. Undefined if it is neither by the time that it is claimed:
 * to resume one that has failed meanwhile would try its failed call again. Nor is one resumed that a
 * person has cancelled meanwhile.
 */
export async function wakeWith(
  responder: Responder,
  runId: string,
  options: OwnResumeOptions,
): Promise<RunResult | undefined> {
  const woken = await resumeIfFree(responder, runId, options, () => {
    const standing = journalOf(options.store).standing(runId);
    // Under the claim that was just taken, an interrupted run counts as running.
    if (standing.status === "running") return !standing.isCancelling;
    return isDue(standing, Date.now());
  });
  return woken && resumeWhileDue(responder, woken, options);
}

/** As `resume`, with something other than a host to answer the calls. */
export async function resumeWith(
  responder: Responder,
  runId: string,
  options: OwnResumeOptions,
): Promise<RunResult> {
  checkSignal(options.signal);
  const journal = journalOf(options.store);
  checkIdIsText(runId);
  function canGoOn(): boolean {
    const { status } = journal.standing(runId);
    if (status === "terminated") throw runTerminated(runId);
    return !isFinished(status);
  }

  // Another process may finish it just before the claim.
  const result = canGoOn() && (await resumeOnce(responder, runId, options, canGoOn));
  return result
    ? resumeWhileDue(responder, result, options)
    : finishedResult(journal, runId, options);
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
