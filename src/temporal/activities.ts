// What a worker does for workflow code. Every ending is returned as data, so Temporal itself tries
// an activity again only when its worker is lost.

import { Context } from "@temporalio/activity";
import { DocketError, messageOf } from "../base/errors.js";
import { getOwn } from "../base/json.js";
import { headOf } from "../base/printable.js";
import { keysIn, redactMessage } from "../base/secrets.js";
import { quote } from "../base/wording.js";
import { Cancellation } from "../engine/cancellation.js";
import { Cancelled, FatalFailure } from "../engine/stops.js";
import { expandTools } from "../language/agents.js";
import { CallError } from "../protocol/call-error.js";
import type { Call } from "../protocol/calls.js";
import type { Host, ReplyDetails, Tool } from "../protocol/host.js";
import type { RunHeader } from "../protocol/run-record.js";
import { passedLimit, type ScriptProgress, type ScriptSession } from "../protocol/sandbox.js";
import { performCall } from "../runtime/attempts.js";
import { withFiles } from "../runtime/files.js";
import { hostResponder } from "../runtime/host-responder.js";
import { toolNames, toolOf } from "../runtime/host-tools.js";
import { checkInputFiles } from "../runtime/input-files.js";
import { checkHost, requirementsOf } from "../runtime/requirements.js";
import {
  type AttemptOptions,
  CancelledCall,
  type Responder,
  type RunFiles,
  UnknownOutcome,
} from "../runtime/responder.js";
import { runCode } from "../sandbox/code.js";
import { openScript } from "../sandbox/script.js";
import { createScript } from "../scenarios/script.js";
import { createCallReader, wholeInput } from "./fetching.js";
import { oversize, sizeOf } from "./limits.js";
import { extend } from "./live-text.js";
import type {
  Activities,
  AttemptError,
  CallEnding,
  CallJob,
  CallReport,
  Catalogue,
  Problem,
  SandboxReport,
  ScriptJob,
  Writing,
} from "./protocol.js";
import { checkFolder, type SharedFiles } from "./shared-files.js";

const HEARTBEAT_MS = 500;
const MOST_SESSIONS = 32;
const MESSAGE_LENGTH = 10_000;
/** A call's attempts are reported together, so a larger rejected reply is left out. */
const REJECTED_BYTES = 50_000;

function catalogueOf(host: Host, { definition, models }: RunHeader): Catalogue {
  const needs = requirementsOf(definition);
  const names = expandTools({ tools: [...needs.tools.keys()] }, () => toolNames(host));
  const tools = names.map((name) => {
    const { description, parameters, repeatable } = toolOf(host, name) as Tool;
    return [name, { description, parameters, repeatable }];
  });
  return {
    tools: Object.fromEntries(tools),
    models: (["judge", "agent"] as const).flatMap((kind) =>
      [...needs[kind].keys()].map((own) => {
        const asked = models[kind] ?? own;
        return { kind, asked, resolved: host.resolveModel?.(kind, asked) };
      }),
    ),
  };
}

/** The worker that checked the run had all it needs, but this may be another. */
function checkServes(host: Host, call: Call): void {
  if (call.kind === "ask") return;
  const served =
    call.kind !== "tool"
      ? host[call.kind]
      : call.script
        ? getOwn(host.interpreters, call.request.tool)
        : toolOf(host, call.request.tool);
  if (served) return;
  const [code, what] =
    call.kind === "tool"
      ? ["missing_tool", `the ${call.script ? "interpreter" : "tool"} ${quote(call.request.tool)}`]
      : ["missing_adapter", `the ${call.kind} adapter`];
  throw new FatalFailure(
    code,
    `A worker lacks ${what}. All workers of a task queue need the same host.`,
  );
}

function responderFor(
  host: Host,
  { call, repeatable, scripted }: CallJob,
  files?: RunFiles,
): Responder {
  if (scripted) return createScript(scripted.script, new Map(scripted.taken));
  checkServes(host, call);
  // What the run recorded of a tool holds, even if this worker's host has changed its mind.
  const responder = { ...hostResponder(host), tool: () => ({ repeatable }) };
  return files ? withFiles(responder, files) : responder;
}

function attemptError({ code, message, options }: CallError): AttemptError {
  const { usage, rejected } = options;
  const fits = rejected !== undefined && sizeOf(rejected) <= REJECTED_BYTES;
  return { code, message: headOf(message, MESSAGE_LENGTH), usage, ...(fits && { rejected }) };
}

function endingOf(thrown: unknown): CallEnding {
  if (thrown instanceof CallError) return { error: attemptError(thrown) };
  if (thrown instanceof UnknownOutcome) return { unknown: thrown.cause, usage: thrown.usage };
  if (thrown instanceof CancelledCall) return { cancelled: true, usage: thrown.usage };
  if (thrown instanceof Cancelled) return { cancelled: true };
  const code = thrown instanceof FatalFailure ? thrown.code : "internal_error";
  return { fatal: { code, message: messageOf(thrown) } };
}

function activityCancellation(): Cancellation {
  const cancellation = new Cancellation();
  Context.current().cancelled.catch(() => cancellation.cancel());
  return cancellation;
}

async function perform(
  host: Host,
  job: CallJob,
  call: Call,
  onDelta: AttemptOptions["onDelta"],
  files?: RunFiles,
): Promise<CallReport> {
  const cancellation = activityCancellation();
  const retries: CallReport["retries"] = [];
  try {
    const reply = await performCall(call, cancellation, {
      responder: responderFor(host, job, files),
      runId: job.runId,
      outside: cancellation,
      onRetry: (_call, _attempt, error, waitMs) =>
        retries.push({ error: attemptError(error), waitMs }),
      onDelta,
      usageFirst: job.usageFirst,
    });
    const problem = oversize(`The ${job.call.kind}'s reply`, sizeOf({ retries, reply }));
    // Under this code, a tool that is not repeatable counts as having done its work.
    if (problem)
      throw new CallError("invalid_reply", problem.message, {
        usage: (reply as ReplyDetails).usage,
      });
    return { retries, ending: { reply } };
  } catch (thrown) {
    return { retries, ending: endingOf(thrown) };
  }
}

async function withHeartbeat<T>(work: () => Promise<T>, details?: () => unknown): Promise<T> {
  const activity = Context.current();
  const heartbeat = setInterval(() => activity.heartbeat(details?.()), HEARTBEAT_MS);
  try {
    return await work();
  } finally {
    clearInterval(heartbeat);
  }
}

/** Runs code until its activity is cancelled, or `patienceMs` have passed. */
async function inSandbox<Result>(
  subject: string,
  patienceMs: number | undefined,
  work: (cancellation: Cancellation) => Promise<Result>,
): Promise<SandboxReport<Result>> {
  const { cancelled, cancellationSignal, info } = Context.current();
  const cancellation = activityCancellation();
  const timer = patienceMs ? setTimeout(() => cancellation.cancel(), patienceMs) : undefined;
  try {
    const run = (): Promise<Result> => work(cancellation);
    const result = await (info.isLocal ? run() : withHeartbeat(run));
    const fatal = oversize(subject, sizeOf(result));
    return fatal ? { fatal } : result;
  } catch (thrown) {
    if (!(thrown instanceof Cancelled)) throw thrown;
    // Temporal wants to hear of its own cancellation in its own terms.
    return cancellationSignal.aborted ? cancelled : { slow: true };
  } finally {
    clearTimeout(timer);
  }
}

/** Keeps the latest sessions' sandboxes. Any other is rebuilt by taking its steps again. */
function createScriptRunner(): (
  job: ScriptJob,
  stop: Cancellation,
) => Promise<ScriptProgress | { fatal: Problem }> {
  const kept = new Map<string, { session: ScriptSession; done: number }>();

  function drop(sessionId: string): void {
    kept.get(sessionId)?.session.close();
    kept.delete(sessionId);
  }

  return async ({ sessionId, state, version, steps }, stop) => {
    if ((kept.get(sessionId)?.done ?? 0) >= steps.length) drop(sessionId);
    const { session, done } = kept.get(sessionId) ?? {
      session: openScript(state, undefined, version),
      done: 0,
    };
    kept.delete(sessionId);
    let progress: ScriptProgress = { tasks: [] };
    try {
      for (const step of steps.slice(done)) {
        if (passedLimit(progress.result)) {
          session.close();
          const message =
            "An earlier script passed a limit when this worker ran it again. Resume the run.";
          return { fatal: { code: "replay_mismatch", message } };
        }
        progress = await ("start" in step
          ? session.start(step.start, stop)
          : session.settle(step.settle, stop));
      }
    } catch (thrown) {
      session.close();
      throw thrown;
    }
    kept.set(sessionId, { session, done: steps.length });
    if (kept.size > MOST_SESSIONS) drop(kept.keys().next().value as string);
    return progress;
  };
}

/** `filesOf` gives a run's view of the folder that clients and workers share, if there is one. */
export function createActivities(
  host: Host,
  filesOf: (runId: string) => SharedFiles | undefined,
): Activities {
  const runScript = createScriptRunner();
  const readCall = createCallReader();
  return {
    async checkHost(header, isNew) {
      try {
        checkHost(host, header.definition, header.models);
        const files = filesOf(header.runId);
        checkFolder(header, files);
        if (isNew && files) await checkInputFiles(host, header, files);
        return catalogueOf(host, header);
      } catch (error) {
        const code = error instanceof DocketError ? error.code : "missing_adapter";
        const message = `The worker cannot run this workflow.\n${redactMessage(messageOf(error), keysIn(process.env))}`;
        return { refused: { code, message } };
      }
    },
    performCall(job) {
      let writing: Writing | undefined;
      function onDelta({ address }: Call, attempt: number, text: string): void {
        writing = extend(writing, { address, attempt, text });
      }
      const work = async () => perform(host, job, await readCall(job), onDelta, filesOf(job.runId));
      return withHeartbeat(work, () => writing);
    },
    runCode: (request, patienceMs) =>
      inSandbox("What the code returned", patienceMs, async (stop) =>
        runCode(await wholeInput(request), stop),
      ),
    runScript: (job, patienceMs) =>
      inSandbox("What the script gave", patienceMs, async (stop) =>
        runScript(await wholeInput(job), stop),
      ),
  };
}
