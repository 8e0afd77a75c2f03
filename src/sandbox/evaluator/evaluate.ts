// Most code is a small pure expression over lists and text, which costs far less to evaluate than to
// send to QuickJS. The evaluator gives QuickJS's value or none: at anything unusual, any error or its
// limit on steps it hands over, which is safe because it has changed nothing.
import type { AnyNode } from "acorn";
import { fullAncestor } from "acorn-walk";
import type { Json, JsonObject } from "../../base/json.js";
import { compileFunction } from "./compile.js";
import { Evaluation, handOver } from "./values.js";

/** Both are well below what QuickJS's stack holds. */
const MOST_CHARACTERS = 10_000;
const MOST_LEVELS = 60;

/** Gives undefined to hand over. */
export type Evaluator = (state: JsonObject) => Json | undefined;

export function evaluatorOf(code: AnyNode): Evaluator | undefined {
  try {
    if (code.end > MOST_CHARACTERS) return undefined;
    fullAncestor(code, (_node, _state, ancestors) => ancestors.length > MOST_LEVELS && handOver());
    const compiled = compileFunction(code);
    return (state) => {
      const run = new Evaluation();
      try {
        return run.result(compiled(run)(state));
      } catch {
        return undefined;
      }
    };
  } catch {
    return undefined;
  }
}
