import type { Diagnostic } from "../language/diagnostic.js";
import type { JsonObject } from "../language/json.js";
import type { Located } from "../language/workflow.js";

export interface Checked {
  diagnostics: Diagnostic[];
  /** For a workflow with no `input` schema: what its nodes certainly read and this input lacks. */
  checkInput(input: JsonObject): Diagnostic[];
}

export function checkWorkflow(_located: Located): Checked {
  return { diagnostics: [], checkInput: () => [] };
}
