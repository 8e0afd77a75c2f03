// The sandbox behind an agent's `eval` tool. Its variables live in a machine on some worker thread.
// If that thread is taken or ended, the machine is rebuilt on another by taking its steps again.
import type { Json } from "../base/json.js";
import type {
  CancelSignal,
  ScriptProgress,
  ScriptSession,
  TaskResult,
} from "../protocol/sandbox.js";
import { SANDBOX_RESTARTED, SANDBOX_VERSION } from "../protocol/sandbox.js";
import { explain } from "./completion.js";
import { millisecondsFor, SANDBOX_LIMITS } from "./limits.js";
import type { Thread } from "./thread.js";
import type { ScriptStep, StepResult } from "./worker/jobs.js";

/** The script in progress. */
interface Script {
  openTasks: number;
  millisecondsLeft: number;
  /** Set when the script took the machine down with it. */
  isStopped?: boolean;
  /** A script that is stopped has this while its tasks may still be open. */
  result?: TaskResult;
}

let sessions = 0;

function outOfTime(): StepResult {
  const { message } = explain({ stopped: "time" }, "", false);
  return { tasks: [], result: { error: `${message}\n${SANDBOX_RESTARTED}` }, isLost: true };
}

class Session implements ScriptSession {
  readonly #id = sessions++;
  #thread: Thread | undefined;
  /** All that the machine has done. */
  #steps: ScriptStep[] = [];
  #script: Script | undefined;

  constructor(
    private readonly state: Json,
    private readonly version: number,
    private readonly runId?: string,
  ) {}

  async start(code: string, cancellation?: CancelSignal): Promise<ScriptProgress> {
    if (this.#script) throw new Error("A script was started before the last one had a result");
    this.#script = { openTasks: 0, millisecondsLeft: SANDBOX_LIMITS.milliseconds };
    return this.#advance(this.#script, { start: code }, cancellation);
  }

  async settle(result: TaskResult, cancellation?: CancelSignal): Promise<ScriptProgress> {
    if (!this.#script) throw new Error("There is no open task to settle");
    const json = JSON.stringify(result);
    this.#script.openTasks--;
    this.#script.millisecondsLeft += millisecondsFor(json);
    return this.#advance(this.#script, { settle: json }, cancellation);
  }

  close(): void {
    this.#dropMachine();
    this.#script = undefined;
  }

  #dropMachine(): void {
    this.#thread?.forget(this.#id);
    this.#thread = undefined;
    this.#steps = [];
  }

  async #advance(
    script: Script,
    step: ScriptStep,
    cancellation?: CancelSignal,
  ): Promise<ScriptProgress> {
    const { withThread } = await import("./pool.js");
    const borrower = { runId: this.runId, cancellation, preferred: this.#thread };
    const { tasks, result, isLost }: StepResult = script.isStopped
      ? { tasks: [] }
      : await withThread(borrower, (thread) => this.#take(step, script, thread, cancellation));
    if (result) script.result = result;
    if (isLost) script.isStopped = true;
    script.openTasks += tasks.length;
    if (script.openTasks > 0) return { tasks };
    this.#script = undefined;
    return { tasks, result: script.result };
  }

  async #take(
    step: ScriptStep,
    script: Script,
    thread: Thread,
    cancellation?: CancelSignal,
  ): Promise<StepResult> {
    let taken =
      thread === this.#thread ? undefined : await this.#moveTo(thread, script, cancellation);
    if (!taken?.isLost) {
      const job = { type: "step", session: this.#id, step } as const;
      const answer = await thread.run<StepResult>(job, script.millisecondsLeft, cancellation);
      script.millisecondsLeft -= answer.spentMs;
      taken = answer.result ?? outOfTime();
    }
    if (taken.isLost) this.#dropMachine();
    else this.#steps.push(step);
    return taken;
  }

  async #moveTo(thread: Thread, script: Script, cancellation?: CancelSignal): Promise<StepResult> {
    this.#thread?.forget(this.#id);
    const state = JSON.stringify(this.state);
    if (this.#steps.length === 0) script.millisecondsLeft += millisecondsFor(state);
    this.#thread = thread;
    const { version } = this;
    const job = { type: "open", session: this.#id, state, version, steps: this.#steps } as const;
    // These steps have ended once, so they need no limit.
    const { result } = await thread.run<StepResult>(job, Number.POSITIVE_INFINITY, cancellation);
    return result ?? outOfTime();
  }
}

export function openScript(state: Json, runId?: string, version = SANDBOX_VERSION): ScriptSession {
  return new Session(state, version, runId);
}
