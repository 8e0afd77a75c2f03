import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { hasErrors, WorkflowError, withoutSource } from "../base/diagnostic.js";
import type { Json, JsonObject } from "../base/json.js";
import { type Analysis, analyse, analyseFile } from "../check/analyse.js";
import { checkInput } from "../check/input.js";
import type { Workflow } from "../language/workflow.js";

/** The workflow of an analysis that found no error. Otherwise throws `WorkflowError`. */
export function toWorkflow<Input, Output>(
  { diagnostics, workflow }: Analysis,
  file?: string,
): Workflow<Input, Output> {
  if (!workflow || hasErrors(diagnostics)) throw new WorkflowError(diagnostics);
  const { definition, inputReads } = workflow;
  return {
    name: definition.name,
    description: definition.description,
    file: file === undefined ? undefined : resolve(file),
    diagnostics: diagnostics.map(withoutSource),
    definition,
    inputReads,
  };
}

/** Reads and checks a workflow file. Throws `WorkflowError` with every diagnostic if it has errors. */
export async function load<Input = object, Output = Json>(
  file: string | URL,
): Promise<Workflow<Input, Output>> {
  const path = file instanceof URL ? fileURLToPath(file) : file;
  return toWorkflow(analyseFile(path), path);
}

/** As `load`, for YAML or JSON text or an object. It may not refer to files. */
export async function parse<Input = object, Output = Json>(
  document: string | object,
): Promise<Workflow<Input, Output>> {
  return toWorkflow(analyse(document));
}

/** Refuses an input that lacks something which the workflow is certain to read. */
export function checkReads(workflow: Workflow<unknown, unknown>, input: JsonObject): void {
  const diagnostics = checkInput(workflow.inputReads ?? [], input);
  if (diagnostics.length > 0) throw new WorkflowError(diagnostics, "invalid_input");
}
