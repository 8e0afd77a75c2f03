// Runs code nodes: at once if Docket's own evaluator can, and otherwise in QuickJS on a worker thread.
import type { CancelSignal, CodeRequest, CodeResult } from "../protocol/sandbox.js";
import { type Completion, explain } from "./completion.js";
import { millisecondsFor, SANDBOX_LIMITS } from "./limits.js";

export async function runInQuickJs(
  { code, state }: CodeRequest,
  cancellation?: CancelSignal,
  runId?: string,
): Promise<CodeResult> {
  const { withThread } = await import("./pool.js");
  const { result } = await withThread({ runId, cancellation }, async (thread) => {
    const job = { type: "code", code, state: JSON.stringify(state) } as const;
    const limitMs = SANDBOX_LIMITS.milliseconds + millisecondsFor(job.state);
    return thread.run<{ completion: Completion; isFull: boolean }>(job, limitMs, cancellation);
  });
  const { completion, isFull } = result ?? { completion: { stopped: "time" }, isFull: false };
  return "value" in completion ? completion : { error: explain(completion, code, isFull) };
}

export const runCode = runInQuickJs;
