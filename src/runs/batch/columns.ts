// A row is known by all that it holds. So a column of remarks, added to a batch that has run, would
// run its rows again, side effects and all.
import { DocketError } from "../../base/errors.js";
import { canonicalJson, type JsonObject } from "../../base/json.js";
import { listOf, quote } from "../../base/wording.js";
import type { AnyWorkflow } from "../../language/workflow.js";
import { readInput } from "../../runtime/run.js";
import type { Runs } from "../runs.js";
import type { Batch } from "./batch.js";
import { type Inputs, inputReader } from "./inputs.js";

/** Each takes a request on Temporal, and a changed column shows in nearly any. */
const MOST_COMPARED = 100;

/** Refuses a new row that is an earlier one but for a column that the workflow does not name. */
export async function refuseChangedColumns(
  runs: Runs,
  batch: Batch,
  workflow: AnyWorkflow,
  { inputs, places }: Inputs,
): Promise<void> {
  const { matches } = inputReader(workflow);
  const namedPart = (input: JsonObject): string =>
    canonicalJson(Object.fromEntries(Object.entries(input).filter(([key]) => matches(key))));
  const current = new Set(batch.runIds);
  const gone = [...batch.earlier.keys()].filter((runId) => !current.has(runId));
  const earlier = new Map<string, JsonObject>();
  for (const runId of gone.slice(0, MOST_COMPARED)) {
    const { input } = await runs.get(runId);
    if (Object.keys(input).some(matches)) earlier.set(namedPart(input), input);
  }
  if (earlier.size === 0) return;
  for (const [index, runId] of batch.runIds.entries()) {
    if (batch.earlier.has(runId)) continue;
    const now = readInput(workflow, inputs[index]);
    const before = earlier.get(namedPart(now));
    if (!before) continue;
    const columns = Object.keys({ ...before, ...now }).filter(
      (key) => Object.hasOwn(before, key) !== Object.hasOwn(now, key),
    );
    if (columns.length === 0) continue;
    throw new DocketError(
      "invalid_cases",
      `The batch has already run ${places[index]}, but for ${listOf(columns.map(quote), "and")}, which the workflow does not name. Undo that change to go on. To run such rows again, declare it in the workflow's input, or give another --name.`,
    );
  }
}
