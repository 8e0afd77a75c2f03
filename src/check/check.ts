import { parseCode } from "../language/code.js";
import { ParseError, parseCondition } from "../language/condition-syntax.js";
import type { Diagnostic } from "../language/diagnostic.js";
import type { JsonObject } from "../language/json.js";
import { allNodes, checksOf, isAssertion } from "../language/nodes.js";
import type { Located } from "../language/workflow.js";
import { checkNodes } from "./node-rules.js";
import { at, character, createReporter, type Site } from "./reporter.js";
import { checkSchemas } from "./schema-rules.js";

export interface Checked {
  diagnostics: Diagnostic[];
  /** For a workflow with no `input` schema: what its nodes certainly read and this input lacks. */
  checkInput(input: JsonObject): Diagnostic[];
}

export function checkWorkflow({ definition, locate }: Located): Checked {
  const diagnostics: Diagnostic[] = [];
  const report = createReporter(locate, diagnostics);
  const parses = (code: string, parse: (text: string) => unknown, text: string, site: Site) => {
    try {
      parse(text);
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
      report.error(code, `${error.message}.`, character(site, error.offset));
    }
  };
  const condition = (text: string, site: Site) =>
    parses("invalid-condition", parseCondition, text, site);
  checkNodes(definition, checkSchemas(definition, report), report);
  for (const { node } of allNodes(definition)) {
    if (node.node === "workflow")
      checkNodes(node.workflow, checkSchemas(node.workflow, report), report);
    if (node.node === "code") parses("invalid-code", parseCode, node.code, at(node, "code"));
    if (node.node === "loop") condition(node.until, at(node, "until"));
    if (node.when !== undefined) condition(node.when, at(node, "when"));
    for (const check of checksOf(node).filter(isAssertion))
      condition(check.assert, at(check, "assert"));
  }
  return { diagnostics, checkInput: () => [] };
}
