// An evaluation is an ordinary run: a map over the cases around the judge. What scoring needs
// besides is kept in the run's header, so the journal alone gives the report again.

import type { JsonObject } from "../base/json.js";
import type { Case } from "../check/cases/cases.js";
import type { Judge, Judging } from "../check/cases/judge.js";
import { readingFrom } from "../check/cases/judge.js";
import type { MapNode } from "../language/definition.js";
import { withoutOwnExamples } from "../language/examples.js";
import type { Workflow } from "../language/workflow.js";
import type { RunHeader } from "../protocol/run-record.js";
import type { CaseFiles } from "./cases/case-files.js";
import type { Gate } from "./gate.js";
import { alone } from "./lift.js";

export interface Goals extends Gate {
  repeat: number;
  minAccuracy?: number;
  targetAccuracy?: number;
  /** The id of the evaluation to compare with, in place of a baseline's file. */
  against?: string;
}

export interface Plan extends Goals {
  judge: Judge;
  cases: Case[];
  /** Absent once the run has them. */
  files?: CaseFiles;
}

/** A stored format, at `settings.evaluation`. The cases' states are the run's input. */
interface Stored extends Goals {
  node: string;
  /** The node's own `as`, which the run replaces. */
  as?: string;
  cases: Omit<Case, "state">[];
}

// No workflow can write a key with "$", so these collide with nothing that the judge reads.
export const CASE = "$case";

export function toRun(
  workflow: Workflow<unknown, unknown>,
  { judge, cases, files, ...goals }: Plan,
  concurrency?: number,
): { workflow: Workflow; input: JsonObject; evaluation: JsonObject } {
  const map: MapNode = {
    node: "map",
    label: judge.node.label === "cases" ? "all-cases" : "cases",
    position: judge.node.position,
    items: "{cases}",
    itemAs: CASE,
    concurrency,
    body: [{ ...readingFrom(CASE, alone(judge.node)), as: "$judged" }],
    result: null,
    as: "$results",
    itemErrorsAs: "$errors",
  };
  const name = `eval ${workflow.name}/${judge.name}`;
  const { schemas } = judge.definition;
  const definition = withoutOwnExamples({ name, schemas, agents: {}, steps: [map], result: null });
  const states = cases.map(({ state }) => state);
  const stored: Stored = {
    ...goals,
    as: judge.node.as,
    node: judge.name,
    cases: cases.map(({ state, ...rest }) => rest),
  };
  return {
    workflow: { name, file: workflow.file, diagnostics: [], definition },
    // Round by round, so that more repeats leave the addresses of the first as they were.
    input: { cases: Array.from({ length: goals.repeat }, () => states).flat() },
    evaluation: stored as unknown as JsonObject,
  };
}

/** Undefined if the run is no evaluation. */
export function planOf({ definition, input, settings }: RunHeader): Plan | undefined {
  if (settings?.evaluation === undefined) return undefined;
  const { node: name, as, cases, ...goals } = settings.evaluation as unknown as Stored;
  const node = { ...((definition.steps[0] as MapNode).body[0] as Judging), as };
  const states = input.cases as JsonObject[];
  return {
    ...goals,
    judge: { name, node, definition },
    cases: cases.map((stored, index) => ({ ...stored, state: states[index] as JsonObject })),
  };
}
