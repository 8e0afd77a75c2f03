import { randomBytes } from "node:crypto";
import { Cancellation } from "../engine/cancellation.js";
import { acceptInput } from "../engine/document.js";
import { interpret } from "../engine/interpret.js";
import { DocketError, Failure } from "../language/errors.js";
import type { CallEvent, LifeEvent, NodeEvent, RunEvent } from "../language/events.js";
import type { Budget } from "../language/generated/workflow.js";
import type { Host, Models } from "../language/host.js";
import { copy, type JsonObject, NotJson, toJson } from "../language/json.js";
import type { RunResult } from "../language/outcome.js";
import type { Workflow } from "../language/workflow.js";
import { hostResponder } from "./host-responder.js";
import { checkReads } from "./load.js";
import { Meter, mergeBudget } from "./meter.js";
import { createPort } from "./port.js";
import type { Responder } from "./responder.js";

export interface RunOptions {
  host?: Host;
  runId?: string;
  /** Replace every node's own models. */
  models?: Models;
  /** Replaces the workflow's own limits, field by field. */
  budget?: Budget;
  signal?: AbortSignal;
  /** Gets a copy of each event. Nothing that it does, returns or throws affects the run. */
  onEvent?(event: RunEvent): unknown;
}

function readInput(workflow: Workflow<unknown, unknown>, given: unknown): JsonObject {
  try {
    const input = acceptInput(workflow.definition, toJson(given));
    checkReads(workflow, input);
    return input;
  } catch (error) {
    if (error instanceof NotJson)
      throw new DocketError("invalid_input", `The input is not JSON: ${error.message}.`);
    throw error instanceof Failure ? new DocketError(error.code, error.message) : error;
  }
}

function observer(
  onEvent: NonNullable<RunOptions["onEvent"]>,
): (event: NodeEvent | CallEvent | LifeEvent) => void {
  return (event) => {
    try {
      const returned = onEvent({ ...copy(event), time: Date.now() });
      if (returned instanceof Promise) returned.catch(() => {});
    } catch {
      // An observer's mistakes are its own.
    }
  };
}

/** As `run`, with something other than a host to answer the calls. */
export async function runWith(
  responder: Responder,
  workflow: Workflow<unknown, unknown>,
  given: unknown,
  options: Omit<RunOptions, "host">,
): Promise<RunResult> {
  const { runId = randomBytes(6).toString("hex"), models = {}, signal, onEvent } = options;
  const { definition } = workflow;
  const input = readInput(workflow, given);
  const meter = new Meter(mergeBudget(definition.budget, options.budget));
  responder.check(definition, models);

  const outside = new Cancellation();
  const cancel = () => outside.cancel();
  if (signal?.aborted) cancel();
  signal?.addEventListener("abort", cancel);
  const emit = onEvent && observer(onEvent);
  emit?.({
    type: "run.start",
    address: "",
    runId,
    workflow: definition.name,
    resumed: false,
    budget: meter.budget,
  });
  const port = createPort({ runId, responder, meter, models, outside, emit });
  const { state, ...outcome } = await interpret(definition, input, port, outside);
  signal?.removeEventListener("abort", cancel);
  const ending = { runId, ...outcome, usage: meter.usage };
  emit?.({ type: "run.end", address: "", ...ending });
  // A copy, because literals in the result are shared with the workflow.
  return copy({ ...ending, state });
}

/** Runs a workflow. Throws only if nothing has started; every other ending is in the result. */
export function run<Input, Output>(
  workflow: Workflow<Input, Output>,
  input: NoInfer<Input> = {} as Input,
  options: RunOptions = {},
): Promise<RunResult<Output>> {
  return runWith(hostResponder(options.host ?? {}), workflow, input, options) as Promise<
    RunResult<Output>
  >;
}
