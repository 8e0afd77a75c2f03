import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { diagnose, hasErrors, sortDiagnostics, WorkflowError } from "../base/diagnostic.js";
import type { Json, JsonObject } from "../base/json.js";
import { type Checked, checkWorkflow } from "../check/check.js";
import type { Workflow } from "../language/workflow.js";
import { convertSource, isAgentRun, relaxForAgentRun } from "../load/agentrun/source.js";
import { resolveDocument } from "../load/resolve.js";
import {
  objectSource,
  type ParsedSource,
  parseSource,
  readSource,
  startOf,
} from "../load/source.js";

const inputChecks = new WeakMap<object, Checked["checkInput"]>();

function checkSource<Input, Output>(parsed: ParsedSource, file?: string): Workflow<Input, Output> {
  const resolved =
    parsed.source &&
    resolveDocument(parsed.source, { files: file !== undefined, convert: convertSource });
  const checked = resolved?.located && checkWorkflow(resolved.located);
  if (checked && isAgentRun(parsed.source?.value ?? null)) relaxForAgentRun(checked.diagnostics);
  const diagnostics = sortDiagnostics(
    [parsed, resolved, checked].flatMap((stage) => stage?.diagnostics ?? []),
  );
  if (!resolved?.located || !checked || hasErrors(diagnostics))
    throw new WorkflowError(diagnostics);
  const { definition } = resolved.located;
  const workflow = {
    name: definition.name,
    description: definition.description,
    file,
    diagnostics,
    definition,
  };
  inputChecks.set(workflow, checked.checkInput);
  return workflow;
}

function toWorkflow<Input, Output>(parsed: ParsedSource, file?: string): Workflow<Input, Output> {
  try {
    return checkSource(parsed, file);
  } catch (error) {
    // The checks recurse into code and along references, which no limit on nesting covers.
    if (!(error instanceof RangeError) || !parsed.source) throw error;
    const message = `The workflow's code or schemas are too large to check: ${error.message}.`;
    throw new WorkflowError([diagnose("error", "too-large", message, startOf(parsed.source.file))]);
  }
}

/** Reads and checks a workflow file. Throws `WorkflowError` with every diagnostic if it has errors. */
export async function load<Input = object, Output = Json>(
  file: string | URL,
): Promise<Workflow<Input, Output>> {
  const path = file instanceof URL ? fileURLToPath(file) : file;
  return toWorkflow(readSource(path), resolve(path));
}

/** As `load`, for YAML or JSON text or an object. It may not refer to files. */
export async function parse<Input = object, Output = Json>(
  document: string | object,
): Promise<Workflow<Input, Output>> {
  const name = "<workflow>";
  return toWorkflow(
    typeof document === "string" ? parseSource(document, name) : objectSource(document, name),
  );
}

/** Refuses an input that lacks something which the workflow is certain to read. */
export function checkReads(workflow: Workflow<unknown, unknown>, input: JsonObject): void {
  const diagnostics = inputChecks.get(workflow)?.(input) ?? [];
  if (hasErrors(diagnostics)) throw new WorkflowError(diagnostics, "invalid_input");
}
