// Lends out worker threads. One serves the whole process until slow code holds it up.
import { availableParallelism } from "node:os";
import type { CancelSignal } from "../protocol/sandbox.js";
import { SANDBOX_LIMITS } from "./limits.js";
import { Thread } from "./thread.js";

/** A thread whose job has taken this long is no longer waited for. */
const SLOW_MS = 50;
/** How long the threads beyond the first are kept without work. */
const SPARE_MS = 10_000;
/** More would not get one run's code done sooner, and would leave none for other runs. */
const THREADS_PER_RUN = Math.min(availableParallelism(), SANDBOX_LIMITS.threads / 4);

interface Borrower {
  runId?: string;
  cancellation?: CancelSignal;
  /** The thread to wait for, unless it is slow or has ended. */
  preferred?: Thread;
}

interface Waiter extends Borrower {
  lend(thread: Thread): void;
}

/** Each thread with its borrower, if it has one. */
const threads = new Map<Thread, Waiter | undefined>();
/** Runs take turns. A borrower with no run has a queue of its own. */
const queues = new Map<string | Waiter, Set<Waiter>>();
let recheck: NodeJS.Timeout | undefined;
let trimming: NodeJS.Timeout | undefined;

function isSlow({ busySince }: Thread): boolean {
  return busySince !== undefined && performance.now() - busySince > SLOW_MS;
}

function threadFor({ runId, preferred }: Waiter): Thread | undefined {
  const held = [...threads.values()].filter((other) => runId && other?.runId === runId);
  if (held.length >= THREADS_PER_RUN) return undefined;
  if (preferred && !preferred.ended && !isSlow(preferred)) {
    return threads.get(preferred) ? undefined : preferred;
  }
  const all = [...threads.keys()];
  const free = all.find((thread) => !threads.get(thread));
  if (free) return free;
  return all.length < SANDBOX_LIMITS.threads && all.every(isSlow) ? new Thread() : undefined;
}

function dispatch(): void {
  for (const thread of threads.keys()) if (thread.ended) threads.delete(thread);
  for (const [key, queue] of queues) {
    const [waiter] = queue;
    const thread = waiter && threadFor(waiter);
    if (waiter && !thread) {
      // With no thread to be had, a long line of runs need not be gone through.
      if ([...threads].every(([other, borrower]) => borrower && !isSlow(other))) break;
      continue;
    }
    queues.delete(key);
    if (!waiter || !thread) continue;
    queue.delete(waiter);
    if (queue.size > 0) queues.set(key, queue);
    threads.set(thread, waiter);
    waiter.lend(thread);
  }
  if (queues.size === 0 || recheck) return;
  recheck = setTimeout(() => {
    recheck = undefined;
    dispatch();
  }, SLOW_MS / 2).unref();
}

function endSpareThreads(): void {
  for (const [thread, borrower] of [...threads].slice(1)) if (!borrower) thread.end();
  dispatch();
}

function giveBack(thread: Thread): void {
  threads.set(thread, undefined);
  thread.idle();
  dispatch();
  if (threads.size < 2) return;
  clearTimeout(trimming);
  trimming = setTimeout(endSpareThreads, SPARE_MS).unref();
}

/** Gives `work` a thread to itself. Once cancelled it throws, without waiting for the thread. */
export function withThread<T>(
  borrower: Borrower,
  work: (thread: Thread) => Promise<T>,
): Promise<T> {
  const { runId, cancellation } = borrower;
  let stopListening: (() => void) | undefined;
  return new Promise<T>((resolve, reject) => {
    cancellation?.throwIfCancelled();
    const waiter: Waiter = {
      ...borrower,
      lend(thread) {
        work(thread)
          .finally(() => giveBack(thread))
          .then(resolve, reject);
      },
    };
    const key = runId ?? waiter;
    queues.set(key, (queues.get(key) ?? new Set<Waiter>()).add(waiter));
    stopListening = cancellation?.onCancel(() => {
      queues.get(key)?.delete(waiter);
      try {
        cancellation.throwIfCancelled();
      } catch (cancelled) {
        reject(cancelled);
      }
    });
    dispatch();
  }).finally(() => stopListening?.());
}
