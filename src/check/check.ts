// Everything that can be found wrong with a workflow without running any of it.
import { type Diagnostic, diagnose, hasErrors } from "../base/diagnostic.js";
import { getOwn, type JsonObject, valueAt } from "../base/json.js";
import { nearMiss, quote } from "../base/wording.js";
import { explainMissing } from "../language/state-paths.js";
import type { Located } from "../language/workflow.js";
import { overBudget, planOf } from "./bounds/plan.js";
import { checkDocument } from "./document.js";
import type { Need } from "./flow/reads.js";
import { areRelated } from "./flow/unset-keys.js";
import { at, createReporter, type Reporter } from "./reporter.js";

export interface Checked {
  diagnostics: Diagnostic[];
  /** For a workflow with no `input` schema: what its nodes certainly read and this input lacks. */
  checkInput(input: JsonObject): Diagnostic[];
}

function unmet({ path, site, certain }: Need, input: JsonObject, report: Reporter): Diagnostic[] {
  const key = path[0] as string;
  const refuse = (message: string): Diagnostic[] => [
    diagnose("error", "missing-input", message, report.placeOf(site)),
  ];
  if (Object.hasOwn(input, key)) {
    // Within a value that is there, `requires` is the author's own test, and fails its node.
    if (!certain || site.path[0] === "requires" || valueAt(input, path) !== undefined) return [];
    const state = { get: (name: string) => getOwn(input, name), toObject: () => input };
    return refuse(`The input has no ${quote(path.join("."))}: ${explainMissing(state, path)}`);
  }
  const near = nearMiss(key, Object.keys(input));
  // A read on a path that the run may not take stops it only when it is plainly a slip.
  if (!certain && (near === undefined || areRelated(key, near))) return [];
  const hint = near === undefined ? "" : ` It has ${quote(near)}.`;
  return refuse(`The input has no ${quote(key)}, and no node sets it.${hint}`);
}

export function checkWorkflow({ definition, locate }: Located): Checked {
  const diagnostics: Diagnostic[] = [];
  const report = createReporter(locate, diagnostics);
  const { needs, lengths } = checkDocument(definition, report);
  if (definition.budget && !hasErrors(diagnostics)) {
    for (const { count, message } of overBudget(planOf(definition, lengths), definition.budget)) {
      report.warning("over-budget", message, at(definition, "budget", count));
    }
  }
  return {
    diagnostics,
    checkInput: (input) => needs.flatMap((need) => unmet(need, input, report)),
  };
}
