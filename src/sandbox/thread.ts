// One worker thread, as the main thread sees it, and the clock that limits the code in it.
import { Worker } from "node:worker_threads";
import type { CancelSignal } from "../protocol/sandbox.js";
import type { Job, JobReply } from "./worker/jobs.js";

// By way of the package's root, so that the built file is also found from src/.
const WORKER_FILE = new URL("../../dist/sandbox/worker/main.js", import.meta.url);
/** How long QuickJS gets to stop by itself, which tells the line, before its thread is ended. */
const GRACE_MS = 100;
const TICK_MS = 20;

interface Answer<Result> {
  /** Missing if the job ran out of time and its thread had to be ended. */
  result?: Result;
  spentMs: number;
}

interface Running {
  spentMs: number;
  limitMs: number;
  resolve(answer: Answer<unknown>): void;
  reject(error: unknown): void;
}

const busy = new Map<Thread, Running>();
let ticker: NodeJS.Timeout | undefined;
let lastReading = { clockMs: 0, processorMs: 0 };

/**
 * Shares the processor time that the process has used since the last call among the running jobs.
 * Time on the clock would charge code for a stalled machine and for other code. Node 20 cannot
 * tell the processor time of one thread.
 */
function chargeJobs(): void {
  const { user, system } = process.cpuUsage();
  const reading = { clockMs: performance.now(), processorMs: (user + system) / 1000 };
  // Two processors that share a core run at about half speed, so jobs side by side are charged half.
  const sharers = busy.size > 1 ? 2 * busy.size : 1;
  const share = Math.min(
    reading.clockMs - lastReading.clockMs,
    (reading.processorMs - lastReading.processorMs) / sharers,
  );
  lastReading = reading;
  for (const job of busy.values()) job.spentMs += Math.max(share, 0);
}

function tick(): void {
  chargeJobs();
  for (const [thread, job] of busy) if (job.spentMs > job.limitMs) thread.interrupt();
  if (busy.size > 0) return;
  clearInterval(ticker);
  ticker = undefined;
}

export class Thread {
  ended = false;
  /** When its job began, on the clock. Undefined while it has none, or is still starting. */
  busySince: number | undefined;
  /** QuickJS polls this between operations, but not inside a built-in such as a long sort. */
  readonly #stopFlag = new Int32Array(new SharedArrayBuffer(4));
  readonly #worker = new Worker(WORKER_FILE, { workerData: this.#stopFlag, execArgv: [], env: {} });
  readonly #started = new Promise<void>((resolve, reject) => {
    this.#worker.once("message", resolve).once("error", reject);
  });

  constructor() {
    this.#worker.on("message", (reply: JobReply) => {
      if (reply === "ready") return;
      const { json, elapsedMs } = reply;
      const job = this.#takeJob();
      job?.resolve({ result: JSON.parse(json), spentMs: Math.min(job.spentMs, elapsedMs) });
    });
    this.#worker.on("error", (error) => {
      this.ended = true;
      this.#takeJob()?.reject(error);
    });
  }

  /** Does one job at a time. Cancelling interrupts it, as running out of time does. */
  async run<Result>(job: Job, limitMs: number, signal?: CancelSignal): Promise<Answer<Result>> {
    await this.#started;
    signal?.throwIfCancelled();
    Atomics.store(this.#stopFlag, 0, 0);
    this.#worker.postMessage(job);
    this.#worker.ref();
    this.busySince = performance.now();
    chargeJobs();
    ticker ??= setInterval(tick, TICK_MS).unref();
    const answer = new Promise<Answer<unknown>>((resolve, reject) => {
      busy.set(this, { spentMs: 0, limitMs, resolve, reject });
    });
    const stopListening = signal?.onCancel(() => this.interrupt());
    return answer.finally(stopListening) as Promise<Answer<Result>>;
  }

  /** Frees the machine of a script session. */
  forget(session: number): void {
    this.#worker.postMessage({ type: "forget", session } satisfies Job);
  }

  /** Asks the job to stop, and ends the thread if it was asked before. */
  interrupt(): void {
    const job = busy.get(this);
    if (!job) return;
    if (Atomics.exchange(this.#stopFlag, 0, 1) === 0) job.limitMs = job.spentMs + GRACE_MS;
    else this.end();
  }

  /** Lets the process exit although this thread is alive. */
  idle(): void {
    this.#worker.unref();
  }

  end(): void {
    this.ended = true;
    void this.#worker.terminate();
    const job = this.#takeJob();
    job?.resolve({ spentMs: job.spentMs });
  }

  #takeJob(): Running | undefined {
    chargeJobs();
    const job = busy.get(this);
    busy.delete(this);
    this.busySince = undefined;
    return job;
  }
}
