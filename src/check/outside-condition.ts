// Checks a condition on a workflow's state that is written outside the workflow, as a rule's is.
import type { Diagnostic } from "../base/diagnostic.js";
import { didYouMean, quote } from "../base/wording.js";
import { parseCondition } from "../language/condition-syntax.js";
import type { Definition, Node } from "../language/definition.js";
import { allNodes } from "../language/nodes.js";
import { keysReadBy, readingFields } from "../language/reads.js";
import type { Locate, Part } from "../language/workflow.js";
import { checkDocument } from "./document.js";
import { checkCondition, parseOrReport } from "./flow/conditions.js";
import type { Flow } from "./flow/flow.js";
import { Scope } from "./flow/scope.js";
import { at, character, createReporter, SILENT, type Site } from "./reporter.js";
import { isNothing, MISSING, NULL, UNKNOWN, union } from "./shape.js";
import { type StateTypes, typesIn } from "./state-at.js";

/** The walk as it was at a part. What it has found by now covers the part's whole document. */
interface Snapshot {
  flow: Flow;
  types: StateTypes;
}

export interface OutsideCondition {
  text: string;
  /** It is tested as this node starts, or else at the end of the run. */
  node?: Node;
  locate: Locate;
}

/** The errors of each condition. One walk of the workflow serves them all. */
export function checkOutsideConditions(
  conditions: OutsideCondition[],
  definition: Definition,
): Diagnostic[] {
  if (conditions.length === 0) return [];
  // The walk shows its last state as it reads `result`.
  const root = { ...definition, result: definition.result ?? "{$}" };
  const wanted = new Set<Part>(conditions.map(({ node }) => node ?? root));
  const snapshots = new Map<Part, Snapshot>();
  const enter = ({ part }: Site, flow: Flow): void => {
    if (!wanted.has(part)) return;
    snapshots.set(part, { flow, types: snapshots.get(part)?.types ?? typesIn(flow) });
  };
  checkDocument(root, SILENT, { observer: { enter } });
  return conditions.flatMap((condition) => {
    const part = condition.node ?? root;
    return checkAt(at(part), snapshots.get(part) as Snapshot, condition);
  });
}

/** A key that is set only elsewhere is no error, as that may be just what the condition is there to catch. */
function checkAt(
  site: Site,
  { flow: walked, types }: Snapshot,
  { text: condition, locate }: OutsideCondition,
): Diagnostic[] {
  const diagnostics: Diagnostic[] = [];
  const report = createReporter(locate, diagnostics);
  const flow = { ...walked, report, observer: undefined };
  if (!parseOrReport(parseCondition, condition, "invalid-condition", site, flow))
    return diagnostics;
  // With no schema, the input is taken to hold whatever the workflow reads.
  const presumed = flow.input.declared
    ? []
    : allNodes(flow.definition).flatMap((visit) =>
        readingFields(visit.node).flatMap((field) => keysReadBy([field]) ?? []),
      );
  const known = new Set([...types.keys(), ...flow.findings.writers.keys(), ...presumed]);
  for (const key of keysReadBy([{ path: [], syntax: "condition", value: condition }]) ?? []) {
    const hint = didYouMean(key, known);
    if (known.has(key) || (!hint && flow.scope.hasOpaqueMerge())) continue;
    const place = character(site, condition.indexOf(key), key);
    report.error("unknown-path", `${quote(key)} is never set.${hint}`, place);
  }
  const scope = new Scope((key) => {
    const forms = types.get(key)?.filter((form) => !isNothing(form)) ?? [];
    return forms.length > 0 ? union(forms, NULL, MISSING) : UNKNOWN;
  });
  checkCondition(condition, site, { ...flow, scope });
  return diagnostics.filter(({ severity }) => severity === "error");
}
