// Runs code nodes: at once if Docket's own evaluator can, and otherwise in QuickJS on a worker thread.

import { memoize } from "../base/memoize.js";
import { parseCode } from "../language/code.js";
import { ParseError } from "../language/condition-syntax.js";
import {
  type CancelSignal,
  type CodeRequest,
  type CodeResult,
  SANDBOX_VERSION,
} from "../protocol/sandbox.js";
import { type Completion, explain } from "./completion.js";
import { type Evaluator, evaluatorOf } from "./evaluator/evaluate.js";
import { millisecondsFor, SANDBOX_LIMITS } from "./limits.js";
import { narrow, type Paths, pathsRead } from "./paths.js";

interface Analysis {
  evaluate?: Evaluator;
  paths: Paths;
}

const analyse = memoize((code): Analysis => {
  try {
    const tree = parseCode(code);
    return { evaluate: evaluatorOf(tree), paths: pathsRead(tree) };
  } catch (error) {
    // QuickJS has the last word on what parses.
    if (error instanceof ParseError) return { paths: [[]] };
    throw error;
  }
});

/** Kept, as importing it again would take longer than most code does. */
let pool: typeof import("./pool.js") | undefined;

export async function runInQuickJs(
  { code, state, version = SANDBOX_VERSION }: CodeRequest,
  cancellation?: CancelSignal,
  runId?: string,
): Promise<CodeResult> {
  pool ??= await import("./pool.js");
  const { result } = await pool.withThread({ runId, cancellation }, async (thread) => {
    const job = { type: "code", code, state: JSON.stringify(state), version } as const;
    const limitMs = SANDBOX_LIMITS.milliseconds + millisecondsFor(job.state);
    return thread.run<{ completion: Completion; isFull: boolean }>(job, limitMs, cancellation);
  });
  const { completion, isFull } = result ?? { completion: { stopped: "time" }, isFull: false };
  return "value" in completion ? completion : { error: explain(completion, code, isFull) };
}

export async function runCode(
  { code, state, version }: CodeRequest,
  cancellation?: CancelSignal,
  runId?: string,
): Promise<CodeResult> {
  cancellation?.throwIfCancelled();
  const analysis = analyse(code);
  const value = analysis.evaluate?.(state);
  if (value !== undefined) return { value };
  return runInQuickJs({ code, state: narrow(state, analysis.paths), version }, cancellation, runId);
}
