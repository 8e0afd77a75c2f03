// A workflow's rules, from all the scenario files that may hold some.
import { dirname, resolve } from "node:path";
import { WorkflowError } from "../../base/diagnostic.js";
import { readText } from "../../base/files.js";
import { LIMITS } from "../../base/limits.js";
import type { Definition } from "../../language/definition.js";
import { suitesFor } from "../find.js";
import type { Suite } from "../scenario-file.js";
import { checkRules } from "./check.js";
import type { Rule } from "./read.js";

/** Throws if a rule names what the workflow lacks. */
export function rulesIn(suites: Suite[], definition: Definition): Rule[] {
  const rules = suites.flatMap((suite) => suite.rules);
  const diagnostics = checkRules(rules, definition);
  if (diagnostics.length > 0) throw new WorkflowError(diagnostics);
  return rules;
}

/** The suite's own rules, and those of the files beside it and beside its workflow. */
export function rulesFor(suite: Suite, definition: Definition): Rule[] {
  const folders = [dirname(suite.workflowFile), dirname(suite.file)];
  // Recordings are large, and seldom have rules.
  function mayHaveRules(file: string): boolean {
    if (resolve(file) === resolve(suite.file)) return false;
    try {
      return /\brules["']?\s*:/.test(readText(file, LIMITS.scenarioBytes));
    } catch {
      // Testing that file reports why it cannot be read.
      return false;
    }
  }

  const { suites, broken } = suitesFor(suite.workflowFile, folders, mayHaveRules);
  // If a broken file were skipped, scenarios that break its rules would pass.
  if (broken) throw broken;
  return rulesIn([suite, ...suites], definition);
}
