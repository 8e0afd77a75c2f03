// Decides when a workflow may go on, so that it stays within Temporal's limits and its budget.
import { condition, sleep, workflowInfo } from "@temporalio/workflow";
import { FatalFailure } from "../../engine/stops.js";
import { LIMIT_CODE, megabytes, oversize, sizeOf, TEMPORAL_LIMITS } from "../limits.js";

/** About what a command takes beside its payload. */
const COMMAND_BYTES = 500;

/** Resolves once no microtask is left and the test holds. */
export function settle(test: () => boolean = () => true): Promise<void> {
  // A condition is tried once straight away, and from then on only between rounds of microtasks.
  let tries = 0;
  return condition(() => tries++ > 0 && test());
}

function checkHistory(): void {
  const { historyLength, historySize } = workflowInfo();
  const { historyEvents, historyBytes } = TEMPORAL_LIMITS;
  if (historyLength <= historyEvents && historySize <= historyBytes) return;
  throw new FatalFailure(
    LIMIT_CODE,
    `The Temporal history is full, with ${historyLength} events in ${megabytes(historySize)}. Make the requests or results smaller, split the work into several runs, or run it without Temporal.`,
  );
}

export class Pace {
  /** The bytes of all commands so far, and of those known to have left in earlier tasks. */
  #spent = 0;
  #sent = 0;
  #nextTask?: Promise<void>;
  /** Set while one piece of work runs alone. It resolves when that is over. */
  hold?: Promise<void>;

  /** Waits until the workflow task has room for a command. Throws if the history has none. */
  spend(bytes = 0): Promise<void> | undefined {
    checkHistory();
    const unsent = this.#spent - this.#sent;
    if (unsent === 0 || unsent + bytes + COMMAND_BYTES <= TEMPORAL_LIMITS.taskBytes) {
      this.#spent += bytes + COMMAND_BYTES;
      return undefined;
    }
    this.#nextTask ??= this.roundTrip(sleep(1)).then(() => {
      this.#nextTask = undefined;
    });
    return this.#nextTask.then(() => this.spend(bytes));
  }

  /** For work whose result comes from the server, and so in a later task than all before it. */
  async roundTrip<T>(work: Promise<T>): Promise<T> {
    const spent = this.#spent;
    const result = await work;
    this.#sent = Math.max(this.#sent, spent);
    return result;
  }

  /** As `spend`, but also throws if the value is too large for a payload. */
  send(subject: string, value: unknown): Promise<void> | undefined {
    const bytes = sizeOf(value);
    const problem = oversize(subject, bytes);
    if (problem) throw new FatalFailure(problem.code, problem.message);
    return this.spend(bytes);
  }

  /** Runs the work while everything else in the workflow stands still. */
  async alone<T>(work: () => Promise<T>): Promise<T> {
    while (this.hold) await this.hold;
    let release = (): void => {};
    this.hold = new Promise((resolve) => {
      release = resolve;
    });
    try {
      await settle();
      return await work();
    } finally {
      this.hold = undefined;
      release();
    }
  }
}
