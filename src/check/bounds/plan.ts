// The fewest and the most calls of a run that does not fail, from the document alone.

import type { Definition, Node } from "../../language/definition.js";
import type { Workflow } from "../../language/workflow.js";
import { COUNTS, type Count } from "../../protocol/usage.js";
import { checkDocument } from "../document.js";
import { SILENT } from "../reporter.js";
import { ANY_LENGTH, type Range } from "../shape.js";
import { add, type Calls, eachCount, NO_CALLS, span, without } from "./cost.js";
import { estimateBlock, type OpenBound, type Row } from "./estimate.js";

/** A null `max` is unbounded. */
export type Bounds = Record<Count, { min: number; max: number | null }>;

export interface Plan extends Bounds {
  /** What each node itself calls over the whole run. Nodes that call nothing are left out. */
  nodes: ({ label: string; kind: Node["node"] } & Bounds)[];
  /** The nodes that leave a bound open. */
  unbounded: OpenBound[];
}

function toBounds(made: Calls): Bounds {
  return eachCount((count) => ({
    min: made[count].min,
    max: Number.isFinite(made[count].max) ? made[count].max : null,
  }));
}

/** `lengths` are those that checking the definition found. */
export function planOf(definition: Definition, lengths: Map<Node, Range>): Plan {
  const unbounded: OpenBound[] = [];
  const { cost, rows } = estimateBlock(definition.steps, {
    definition,
    prefix: "",
    inRounds: false,
    lengths,
    unbounded,
  });
  const byLabel = new Map<string, Row>();
  for (const row of rows) {
    byLabel.set(row.label, {
      ...row,
      calls: add(row.calls, byLabel.get(row.label)?.calls ?? NO_CALLS),
    });
  }
  const nodes = [...byLabel.values()]
    .filter((row) => COUNTS.some((count) => row.calls[count].max > 0))
    .map(({ label, kind, calls: made }) => ({ label, kind, ...toBounds(made) }));
  return { ...toBounds(span(without(cost, "failed").values())), nodes, unbounded };
}

/** The fewest and the most calls that a run of the workflow can make. */
export function plan({ definition }: Workflow<unknown, unknown>): Plan {
  return planOf(definition, checkDocument(definition, SILENT).lengths);
}

/** The limits that even the cheapest run would pass. */
export function overBudget(
  bounds: Bounds,
  budget: Definition["budget"] = {},
): { count: Count; message: string }[] {
  return COUNTS.filter((count) => bounds[count].min > (budget[count] ?? ANY_LENGTH.max)).map(
    (count) => ({
      count,
      message: `Every run needs at least ${bounds[count].min} ${count}, but the budget allows ${budget[count]}.`,
    }),
  );
}
