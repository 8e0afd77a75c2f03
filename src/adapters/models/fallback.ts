// A list of models, of which the next takes over when one is unavailable.
import { CallError } from "../../protocol/call-error.js";

/** A model that failed goes to the back of every list for this long, so that not each call waits for it. */
const REST_MS = 10_000;

export interface Candidate {
  /** When it was last found unavailable, by `performance.now()`. */
  failedAt: number;
  /** Whether its provider has asked us to wait. */
  readonly isPaused: boolean;
}

interface Live {
  signal: AbortSignal;
  onDelta?(delta: { text: string }): void;
}

const isResting = ({ failedAt, isPaused }: Candidate): boolean =>
  isPaused || performance.now() - failedAt < REST_MS;

const isUnavailable = (error: unknown): error is CallError =>
  error instanceof CallError &&
  ["provider_unavailable", "rate_limited", "timeout"].includes(error.code);

/** The failure of a whole list. It is tried again as soon as the most hopeful of its models could be. */
function allFailed(errors: CallError[]): CallError {
  const waitOf = ({ options }: CallError): number => options.retryAfterMs ?? 0;
  const [soonest] = errors
    .filter(({ options }) => options.retryable)
    .sort((a, b) => waitOf(a) - waitOf(b));
  const last = errors.at(-1) as CallError;
  const { code, options } = soonest ?? last;
  const message = errors.map((error) => error.message).join(" ");
  return new CallError(code, message, { ...options, usage: last.options.usage });
}

export async function withFallback<Model extends Candidate, Request extends Live, Reply>(
  models: Model[],
  request: Request,
  ask: (model: Model, request: Request) => Promise<Reply>,
): Promise<Reply> {
  const inOrder = models.toSorted((a, b) => Number(isResting(a)) - Number(isResting(b)));
  const errors: CallError[] = [];
  let hasWritten = false;
  const onDelta = (delta: { text: string }): void => {
    hasWritten = true;
    request.onDelta?.(delta);
  };
  for (const model of inOrder) {
    try {
      return await ask(model, { ...request, onDelta: request.onDelta && onDelta });
    } catch (error) {
      if (!isUnavailable(error)) throw error;
      model.failedAt = performance.now();
      // The node's own timeout has ended the attempt. With `retry`, the next begins with another model.
      request.signal.throwIfAborted();
      errors.push(error);
      // Text that observers saw, or tokens that were paid for, must be on record as a failed attempt.
      if (!hasWritten && !error.options.usage) continue;
      if (models.every(isResting)) break;
      const handOver = { usage: error.options.usage, retryable: true, uncounted: true };
      throw new CallError(error.code, allFailed(errors).message, handOver);
    }
  }
  throw allFailed(errors);
}
