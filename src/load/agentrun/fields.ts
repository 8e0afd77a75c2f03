// The fields that several kinds of v2 node have in common.
import type { Json, JsonObject } from "../../base/json.js";
import { quote } from "../../base/wording.js";
import { type Draft, withoutUndefined } from "./draft.js";
import { stepsOf } from "./reads.js";

interface Shared {
  requires?: string[];
  metadata?: JsonObject;
}

/** `kept` is what Docket has no field for. It stays in the document as metadata. */
export function sharedFields(
  { requires, metadata }: Shared,
  draft: Draft,
  kept: Record<string, Json | undefined> = {},
): Shared {
  requires?.forEach((path, index) => void stepsOf(path, ["requires", index], draft));
  const agentrun = withoutUndefined(kept) as JsonObject;
  if (Object.keys(agentrun).length === 0) return { requires, metadata };
  return { requires, metadata: { agentrun, ...metadata } };
}

/** The state key of a node's value. With no `as` that is its label as v2 has it. */
export function keyOf({ as, label }: { as?: string; label: string }, draft: Draft): string {
  if (as === undefined && label.includes("$")) {
    const message = `${quote(label)} cannot be a state key, as keys with "$" belong to the engine. Give the node "as".`;
    draft.error("reserved-key", message, ["label"]);
  }
  return as ?? label;
}

export function duration(seconds: number | undefined): string | undefined {
  if (seconds === undefined) return undefined;
  // BigInt prints without an exponent.
  if (Number.isInteger(seconds)) return `${BigInt(seconds)}s`;
  return `${Math.max(1, Math.round(seconds * 1000))}ms`;
}
