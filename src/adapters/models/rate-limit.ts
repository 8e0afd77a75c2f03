// A rate limit belongs to a key, so all calls to a provider share what is known of it. A refusal pauses
// them all. They then go on at the pace that was accepted before it: so many calls in so much time.
import { CallError } from "../../protocol/call-error.js";

const FIRST_PAUSE_MS = 1000;
const LONGEST_GUESSED_PAUSE_MS = 16_000;
/** Limits are counted by the minute, so a provider that has served nobody for longer is not just busy. */
const PATIENCE_MS = 70_000;
/** A refusal comes sooner than this. A call that is still under way after it was accepted. */
const REFUSAL_MS = 500;
/** Fewer calls than this say too little about a limit to hold later calls to their number. */
const SMALLEST_QUOTA = 10;
const LONGEST_GAP_MS = 100;
/** After this many periods with no refusal, the pace rises, slowly at first. */
const STEADY_PERIODS = 4;

interface Ticket {
  startedAt: number;
  isRefused?: true;
}

interface Waiter {
  admit(ticket: Ticket): void;
  reject(reason: unknown): void;
}

interface Pace {
  calls: number;
  periodMs: number;
  /** Set once bursts have been refused too, as they are by a limit that refills bit by bit. */
  isEven: boolean;
  since: number;
}

function growthOf({ periodMs, since }: Pace, now: number): number {
  const periods = Math.floor((now - since) / Math.max(periodMs, FIRST_PAUSE_MS));
  return 1.25 ** (Math.max(0, periods - STEADY_PERIODS) ** 2);
}

/** The latest starts that make the fastest pace up to `end`. A quiet time before them says nothing of a limit. */
function lastBurst(starts: number[], end: number): number[] {
  const paces = starts.map((start, index) => (starts.length - index) / Math.max(1, end - start));
  return starts.slice(paces.indexOf(paces.reduce((a, b) => Math.max(a, b), 0)));
}

/**
 * The time from a first burst to the end of its pause is longer than the limit's period, as servers round
 * waits up, or always ask for a whole period. A guess that is too short costs only one refusal.
 */
function likelyPeriod(elapsedMs: number, pauseMs: number): number {
  const guess = pauseMs >= elapsedMs / 2 ? pauseMs : Math.floor(elapsedMs / 1000) * 1000;
  return elapsedMs < 1000 ? elapsedMs : Math.min(elapsedMs, guess * 1.05);
}

/** Adds up to a twentieth, so that processes that share a key do not all come back at once. */
const withJitter = (ms: number): number => ms * (1 + Math.random() / 20);

export class RateLimit {
  readonly #waiting = new Set<Waiter>();
  readonly #running = new Set<Ticket>();
  /** The calls that started since the last pause, back to a minute or so ago. */
  #started: Ticket[] = [];
  #pausedUntil?: number;
  #pauseMs = 0;
  #pace?: Pace;
  /** What was accepted up to the end of the last pause, since the one before. */
  #lastSample = { calls: 0, periodMs: 0 };
  /** The first call after a pause, which goes alone. */
  #probe?: Ticket;
  #guessedPauseMs = FIRST_PAUSE_MS;
  #servedAt = Number.NEGATIVE_INFINITY;
  #firstSentAt?: number;
  #timer?: NodeJS.Timeout;

  get isPaused(): boolean {
    return performance.now() < (this.#pausedUntil ?? 0);
  }

  /** The first requests leave well after they start, once the code that they need has loaded. */
  noteSending(): void {
    this.#firstSentAt ??= performance.now();
  }

  /** Runs `work` when it is its turn. The runtime does the retrying. */
  async run<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const ticket = await this.#turn(signal);
    try {
      const result = await work();
      this.#servedAt = performance.now();
      if (this.#started.includes(ticket) && !this.#pausedUntil)
        this.#guessedPauseMs = FIRST_PAUSE_MS;
      return result;
    } catch (error) {
      const isRefusal = error instanceof CallError && error.code === "rate_limited";
      throw isRefusal && error.options.retryable ? this.#refuse(ticket, error) : error;
    } finally {
      this.#running.delete(ticket);
      this.#release();
    }
  }

  #turn(signal: AbortSignal): Promise<Ticket> {
    signal.throwIfAborted();
    let leave = (): void => {};
    return new Promise<Ticket>((admit, reject) => {
      const waiter = { admit, reject };
      leave = () => {
        this.#waiting.delete(waiter);
        reject(signal.reason);
        this.#release();
      };
      signal.addEventListener("abort", leave);
      this.#waiting.add(waiter);
      this.#release();
    }).finally(() => signal.removeEventListener("abort", leave));
  }

  /** Admits whoever may start now, and sets the timer for the next. */
  #release(): void {
    clearTimeout(this.#timer);
    for (const waiter of this.#waiting) {
      const now = performance.now();
      const wait = this.#nextStart(now) - now;
      if (wait > 0) {
        this.#timer = setTimeout(() => this.#release(), Math.ceil(wait));
        return;
      }
      this.#waiting.delete(waiter);
      waiter.admit(this.#start(now));
    }
  }

  #nextStart(now: number): number {
    if (this.#pausedUntil) return this.#pausedUntil;
    if (this.#probe && this.#running.has(this.#probe) && now < this.#probe.startedAt + REFUSAL_MS) {
      return this.#probe.startedAt + REFUSAL_MS;
    }
    if (!this.#pace) return now;
    const { calls, periodMs, isEven } = this.#pace;
    const growth = growthOf(this.#pace, now);
    const startOf = (back: number): number =>
      this.#started.at(-back)?.startedAt ?? Number.NEGATIVE_INFINITY;
    // A period's calls are spread over its first quarter, so that one refusal stops the rest.
    const gap =
      (isEven ? periodMs / calls : Math.min(periodMs / calls / 4, LONGEST_GAP_MS)) / growth;
    const hasQuota = !isEven && calls >= SMALLEST_QUOTA && Number.isFinite(growth);
    const afterQuota = hasQuota ? startOf(Math.floor(calls * growth)) + periodMs : now;
    return Math.max(gap < 1 ? now : startOf(1) + gap, afterQuota);
  }

  #start(now: number): Ticket {
    const ticket = { startedAt: now };
    if (this.#pausedUntil) {
      this.#learnPace(now, this.#pausedUntil);
      this.#started = [];
      this.#pausedUntil = undefined;
      this.#probe = ticket;
    }
    const keepFrom = now - Math.max(PATIENCE_MS, this.#pace?.periodMs ?? 0);
    while ((this.#started[0]?.startedAt ?? now) < keepFrom) this.#started.shift();
    this.#started.push(ticket);
    this.#running.add(ticket);
    return ticket;
  }

  /** Done as a pause ends, by when every call that started before it is known to be refused or not. */
  #learnPace(now: number, pausedUntil: number): void {
    const before = this.#pace;
    const wasPaced = before !== undefined && growthOf(before, now) < 2;
    const accepted = this.#started
      .filter(({ isRefused }) => !isRefused)
      .map(({ startedAt }) => Math.max(startedAt, this.#firstSentAt ?? 0));
    const starts = wasPaced ? accepted : lastBurst(accepted, pausedUntil);
    const calls = starts.length;
    const elapsedMs = Math.max(1, pausedUntil - (starts[0] ?? this.#started[0]?.startedAt ?? now));
    const isFirstBurst = !wasPaced && calls >= SMALLEST_QUOTA;
    const periodMs = isFirstBurst ? likelyPeriod(elapsedMs, this.#pauseMs) : elapsedMs;
    if (calls > 0) {
      const isEven = wasPaced && (before.isEven || calls < before.calls);
      this.#pace = { calls, periodMs, isEven, since: now };
      // A sliding window frees its places as unevenly as they were taken, so a lean stretch is only part of it.
      if (isEven && calls < this.#lastSample.calls / 2) {
        this.#pace.calls += this.#lastSample.calls;
        this.#pace.periodMs += this.#lastSample.periodMs;
      }
      this.#lastSample = { calls, periodMs };
    } else if (before) {
      // The last pause was too short, so the period ended at some time during this one.
      this.#pace = { ...before, periodMs: before.periodMs + periodMs / 2, since: now };
    }
  }

  #isServing(now: number): boolean {
    const isAccepted = ({ isRefused, startedAt }: Ticket): boolean =>
      !isRefused && now - startedAt > REFUSAL_MS;
    return now - this.#servedAt < PATIENCE_MS || [...this.#running].some(isAccepted);
  }

  #refuse(ticket: Ticket, { code, message, options }: CallError): CallError {
    const now = performance.now();
    ticket.isRefused = true;
    // Calls that were already under way when a pause began tell nothing new.
    if (!this.#pausedUntil && this.#started.includes(ticket)) {
      this.#pauseMs = options.retryAfterMs ?? this.#guessedPauseMs;
      this.#guessedPauseMs = Math.min(2 * this.#guessedPauseMs, LONGEST_GUESSED_PAUSE_MS);
      this.#pausedUntil = now + withJitter(this.#pauseMs);
    }
    if (this.#isServing(now)) return new CallError(code, message, { ...options, uncounted: true });
    const refusal = new CallError(code, message, options);
    // Nothing gets through, so those in line take this refusal as theirs, and run out of attempts together.
    if (ticket === this.#probe) {
      for (const waiter of this.#waiting) waiter.reject(refusal);
      this.#waiting.clear();
    }
    return refusal;
  }
}
