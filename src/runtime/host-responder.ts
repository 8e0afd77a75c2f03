import { milliseconds } from "../base/duration.js";
import { messageOf } from "../base/errors.js";
import { filesIn } from "../base/file-reference.js";
import { copy, getOwn, type Json } from "../base/json.js";
import type { Environment } from "../base/secrets.js";
import { quote } from "../base/wording.js";
import { CallError } from "../protocol/call-error.js";
import type { Call, HostToolCall } from "../protocol/calls.js";
import { asksModel } from "../protocol/calls.js";
import type { AgentRequest, Host, JudgeRequest, ToolContext } from "../protocol/host.js";
import { checkHeld, holdsFileObjects, readFile, storeFileObjects } from "./files.js";
import { toolNames, toolOf } from "./host-tools.js";
import { checkInputFiles } from "./input-files.js";
import { readScriptJson } from "./replies.js";
import { checkHost } from "./requirements.js";
import type { Attempt, Responder, RunFiles } from "./responder.js";

/**
 * Few adapters read their `signal`, so it is made on demand. All instances share its getter: one
 * written in an object literal would cost more than the rest of a call.
 */
class WithSignal {
  static readonly #SIGNAL = {
    enumerable: true,
    configurable: true,
    get(this: WithSignal): AbortSignal {
      return this.#attempt.signal;
    },
    // An adapter that wraps another may put a signal of its own there.
    set(this: WithSignal, value: AbortSignal): void {
      Object.defineProperty(this, "signal", { value, writable: true });
    },
  };

  declare readonly signal: AbortSignal;
  readonly #attempt: Attempt;

  constructor(attempt: Attempt) {
    this.#attempt = attempt;
    // An own property, so that `{ ...request }` keeps it.
    Object.defineProperty(this, "signal", WithSignal.#SIGNAL);
  }
}

/** A copy, so that no adapter can change the state or a later request. */
function requestFor<Request>(
  { address, label, request, timeout }: Call,
  attempt: Attempt,
  files: RunFiles | undefined,
): Request {
  for (const file of filesIn((request as { state: Json }).state)) checkHeld(file, files);
  const read = (file: unknown): Promise<File> => readFile(file, files);
  // Field by field, as `Object.assign` takes several times as long.
  const given = new WithSignal(attempt) as WithSignal & Record<string, unknown>;
  given.address = address;
  given.label = label;
  given.runId = attempt.runId;
  given.onDelta = attempt.onDelta;
  given.usageFirst = attempt.usageFirst;
  given.readFile = read;
  if (timeout !== undefined) given.timeoutMs = milliseconds(timeout);
  for (const key in request) given[key] = copy(request[key as keyof typeof request]);
  return given as Request;
}

/** The functions are own properties, so that a tool may take them out of its context. */
class CallContext extends WithSignal implements ToolContext {
  readonly runId: string;
  readonly address: string;
  readonly idempotencyKey: string;
  readonly addUsage: ToolContext["addUsage"];
  readonly readFile: ToolContext["readFile"];

  constructor({ address }: Call, attempt: Attempt, files: RunFiles | undefined) {
    super(attempt);
    // V8 takes a function that is written straight into a property for a long-lived one, and would
    // keep all that the call refers to until a full collection.
    const addUsage = (usage: unknown): void => attempt.toolUsage?.add(usage);
    const read = (file: unknown): Promise<File> => readFile(file, files);
    this.runId = attempt.runId ?? "";
    this.address = address;
    this.idempotencyKey = attempt.idempotencyKey;
    this.addUsage = addUsage;
    this.readFile = read;
  }
}

/** The tool has done its work by now, so a file that cannot be kept is no reason to run it again. */
async function storeReturnedFiles(reply: object, files: RunFiles | undefined): Promise<unknown> {
  try {
    if (!files) throw new Error("It holds a file, and this worker has no --files DIR.");
    return await storeFileObjects(reply, files);
  } catch (error) {
    const message = `The tool's result cannot be kept: ${messageOf(error)}`;
    throw new CallError("invalid_reply", message, { retryable: false });
  }
}

/** A worker with no folder of files can still say what it leaves out. */
function shownWith(text: string, attached: File[], files: RunFiles | undefined): unknown {
  if (attached.length === 0) return text;
  if (files) return { text, files: attached };
  const notes = attached.map(({ name }) => `[A file that cannot be shown here: ${name}]`);
  return [text, ...notes].join("\n");
}

/** Not `async`, which would add a twentieth to a quick call. */
function runTool(
  host: Host,
  call: HostToolCall,
  attempt: Attempt,
  files?: RunFiles,
): Promise<unknown> {
  const { tool, args } = call.request;
  const found = toolOf(host, tool);
  // An MCP server may lose a tool between an agent's call and its approval.
  if (!found) {
    const message = `The host no longer has the tool ${quote(tool)}.`;
    throw new CallError("missing_tool", message, { retryable: false });
  }
  const context: ToolContext = new CallContext(call, attempt, files);
  let shown: unknown;
  if (call.address !== call.nodeAddress) {
    context.showModel = (text, attached = []) => {
      if (typeof text === "string") shown = shownWith(text, attached, files);
    };
  }
  return Promise.resolve(found.run(copy(args), context)).then((value) => {
    const reply = shown === undefined ? { value: value ?? null } : { value: value ?? null, shown };
    const hasFiles = holdsFileObjects(value) || holdsFileObjects(shown);
    return hasFiles ? storeReturnedFiles(reply, files) : reply;
  });
}

async function runScript(
  host: Host,
  call: HostToolCall,
  attempt: Attempt,
  files?: RunFiles,
): Promise<unknown> {
  const { tool, args, source = "" } = call.request;
  const interpreter = getOwn(host.interpreters, tool);
  const output = await interpreter?.(
    { source, state: copy(args) },
    new CallContext(call, attempt, files),
  );
  return { value: call.demands === undefined ? output : readScriptJson(call, output ?? "") };
}

export function hostResponder(host: Host, environment?: Environment): Responder {
  return {
    check: (definition, models) => checkHost(host, definition, models),
    checkInputFiles: (run, files) => checkInputFiles(host, run, files),
    environment,
    tool: (name) => toolOf(host, name),
    toolNames: () => toolNames(host),
    modelOf(call) {
      if (!asksModel(call)) return undefined;
      return host.resolveModel?.(call.kind, call.request.model) ?? call.request.model;
    },
    respond(call, attempt, files) {
      switch (call.kind) {
        case "judge":
          return host.judge?.(requestFor<JudgeRequest>(call, attempt, files));
        case "agent":
          return host.agent?.(requestFor<AgentRequest>(call, attempt, files));
        case "tool":
          return (call.script ? runScript : runTool)(host, call, attempt, files);
        case "ask":
          return undefined;
      }
    },
  };
}
