import type { JsonObject } from "../base/json.js";
import type { Definition } from "../language/definition.js";
import type { Outcome } from "../protocol/outcome.js";
import type { Cancellation } from "./cancellation.js";
import { createCompiler } from "./compile.js";
import { compileDocument, type RunDocument } from "./document.js";
import { compileSlice } from "./nodes/map.js";
import type { ItemOutcome, Port, Slice } from "./port.js";
import { State } from "./state.js";
import { Escalated, endingOf, Waiting } from "./stops.js";

const compiled = new WeakMap<Definition, RunDocument>();

/**
 * Walks a checked definition from its start, on an input that `acceptInput` gave. Never throws.
 * To resume is to walk again with a port that remembers.
 */
export async function interpret(
  definition: Definition,
  input: JsonObject,
  port: Port,
  cancellation: Cancellation,
): Promise<Outcome> {
  const state = State.of(input);
  try {
    const run = compiled.get(definition) ?? compileDocument(createCompiler(definition));
    compiled.set(definition, run);
    cancellation.throwIfCancelled();
    const output = await run(state, { port, cancellation, prefix: "", caught: false });
    // The last call may have answered its abort with a result that it cut short.
    cancellation.throwIfCancelled();
    return { status: "complete", state: state.toObject(), output };
  } catch (thrown) {
    const { status, error } = endingOf(thrown);
    return {
      status,
      state: state.toObject(),
      ...(error && { error }),
      ...(thrown instanceof Escalated && { escalation: thrown.escalation }),
      ...(thrown instanceof Waiting && { questions: thrown.questions }),
      ...(thrown instanceof Waiting && thrown.wakeAt !== undefined && { wakeAt: thrown.wakeAt }),
    } as Outcome;
  }
}

/** Runs items that a port took from a map. Throws whatever stops them, for that port to pass on. */
export async function interpretSlice(
  slice: Slice,
  port: Port,
  cancellation: Cancellation,
): Promise<ItemOutcome[]> {
  const { node, definition, name, caught } = slice;
  const compiler = createCompiler(definition, name.slice(0, -node.label.length));
  return compileSlice(node, compiler)(slice, { port, cancellation, prefix: "", caught });
}
