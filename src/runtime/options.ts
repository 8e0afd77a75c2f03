// What plain JavaScript can get wrong in a call of `run` or `resume`, refused before anything starts.
import { DocketError } from "../base/errors.js";
import { isObject } from "../base/json.js";
import { quote } from "../base/wording.js";
import type { Workflow } from "../language/workflow.js";
import type { Models } from "../protocol/host.js";

function refuse(message: string): never {
  throw new DocketError("invalid_argument", message);
}

export function checkLoaded(workflow: Workflow<unknown, unknown> | undefined): void {
  if (!workflow?.definition)
    refuse('The workflow must be what "await load(file)" or "await parse(document)" gives.');
}

/** For the id of a run that is looked up. It has the code of any other id that names no run. */
export function checkIdIsText(runId: string): void {
  if (typeof runId !== "string")
    throw new DocketError("unknown_run", `A run's id must be text, but is ${quote(runId)}.`);
}

export function checkSignal(signal: AbortSignal | undefined): void {
  if (signal && typeof signal.addEventListener !== "function")
    refuse('"signal" must be an AbortSignal, such as the "signal" of an AbortController.');
}

/** An override that silently did not apply would have the run pay for the wrong model. */
export function checkModels(models: Models | undefined): void {
  const isOverride = ([kind, model]: [string, unknown]): boolean =>
    model === undefined || ((kind === "agent" || kind === "judge") && typeof model === "string");
  if (models && !(isObject(models) && Object.entries(models).every(isOverride)))
    refuse(`"models" must name a model for "agent", "judge" or both, but is ${quote(models)}.`);
}
