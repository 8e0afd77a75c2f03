// A branch that must wait for a person or a time is held where it is while other branches work, so
// that it can go on without a replay. Once nothing else works, the held branches unwind and the run
// stops as `waiting`. To the engine a held question is just a slow call.

import type { Cancellation } from "../engine/cancellation.js";
import type { Port } from "../engine/port.js";
import type { Slots } from "../engine/slots.js";
import { Waiting } from "../engine/stops.js";
import type { Message } from "../journal/mailbox.js";
import type { Call, Reply } from "../protocol/calls.js";
import type { EventOf } from "../protocol/events.js";
import type { OpenQuestion } from "../protocol/outcome.js";
import { expiryOf } from "./deadlines.js";
import type { PortOptions } from "./port.js";
import type { SideEffects } from "./side-effects.js";
import { trackedSandbox } from "./tracking.js";

/** Further branches unwind at once, and get their answers in the next walk. */
const MOST_HELD = 10_000;
/** A run that is being answered lingers when idle, for about as long as a replay would take. */
const LINGER_MS_PER_HELD = 1;
const LONGEST_LINGER_MS = 2_000;

type Answer = EventOf<"call.end">;
type Release = "answered" | "due" | "unwind";

/** Where a run's questions are listed, and people's decisions wait until a branch takes them. */
export interface Inbox {
  ask(question: OpenQuestion): void;
  /** The question is no longer open, although it has no answer. */
  withdraw(address: string): void;
  /** What has been posted for this address by now. */
  posted(address: string): Message | undefined;
  /** What was posted has been acted on. */
  take(address: string): void;
}

export class Holding {
  /** The port to walk with. */
  readonly port: Port;
  readonly #inner: Port;
  /** The posted answers that no branch has taken yet, by address. */
  readonly #answers = new Map<string, Answer>();
  /** Those of them that are in the journal already, and never were in the mailbox. */
  readonly #journaled = new WeakSet<Answer>();
  /** The questions whose branches are held, and which nothing has released yet. */
  readonly #asking = new Map<string, OpenQuestion>();
  /** Ends the hold at each address. */
  readonly #held = new Map<string, (release: Release) => void>();
  /** By a node's address, as an agent's approvals share the one slot that it has to lend. */
  readonly #loans = new Map<string, { end(): void; repaid: Promise<void> }>();
  readonly #stopListening: (() => void) | undefined;
  #busy = 0;
  #cancelIdle: (() => void) | undefined;

  /** `isAnswered`: whether this walk began with answers. */
  constructor(
    private readonly effects: SideEffects,
    private readonly inbox: Inbox,
    private readonly options: Pick<PortOptions, "platform" | "trace" | "parking">,
    private isAnswered: boolean,
  ) {
    const inner = effects.port;
    this.#inner = inner;
    this.#stopListening = options.parking?.onCancel(() => this.#unwind());
    this.port = {
      ...inner,
      call: ((...args) => this.#call(...args)) as Port["call"],
      abandon: (addresses) => this.track(effects.abandon(addresses)),
      ...trackedSandbox(inner, (work) => this.track(work)),
      wait: (...wait) => this.track(inner.wait(...wait)),
      waitUntil: (...wait) => this.#waitUntil(...wait),
    };
  }

  receive(message: Message): void {
    if ("answer" in message && message.answer.kind === "ask")
      this.#answers.set(message.address, message.answer);
    this.release(message.address);
  }

  /** The question at this address, while its branch is sure to take an answer. */
  question(address: string): OpenQuestion | undefined {
    return this.#asking.get(address);
  }

  /** For an answer to such a question, within the transaction that journals it. */
  receiveJournaled(answer: Answer): void {
    this.#journaled.add(answer);
    this.receive({ address: answer.address, answer });
  }

  /** Ends the hold at this address, if there is one. */
  release(address: string): void {
    this.#held.get(address)?.("answered");
  }

  /** Call it when the walk is over. */
  close(): void {
    this.#stopListening?.();
    this.#cancelIdle?.();
  }

  async #call(call: Call, cancellation: Cancellation, slots?: Slots): Promise<Reply> {
    try {
      return await this.track(this.#inner.call(call, cancellation));
    } catch (thrown) {
      if (!(thrown instanceof Waiting)) throw thrown;
      for (const question of thrown.questions) this.inbox.ask(question);
      if (!this.#mayHold() || thrown.questions.length === 0) throw thrown;
      if (call.kind !== "ask") return this.#awaitDecision(call, thrown, cancellation, slots);
      if (!this.#answers.has(call.address)) {
        this.#asking.set(call.address, thrown.questions[0] as OpenQuestion);
        const release = await this.hold(call, thrown.wakeAt, cancellation, slots);
        if (release === "unwind") throw thrown;
      }
      return this.track(this.#settle(call.address));
    }
  }

  /**
   * For a side effect whose outcome is unknown. A message may be delivered twice, and an order to
   * retry must count once, so only what is in the mailbox now is acted on.
   */
  async #awaitDecision(
    call: Call,
    waiting: Waiting,
    cancellation: Cancellation,
    slots: Slots | undefined,
  ): Promise<Reply> {
    const { address } = call;
    let message = this.inbox.posted(address);
    while (!message) {
      const release = await this.hold(call, undefined, cancellation, slots);
      if (release === "unwind" || cancellation.cancelled || !this.#mayHold()) throw waiting;
      message = this.inbox.posted(address);
    }
    if ("answer" in message) {
      this.effects.settle(address);
      return this.#take(message.answer);
    }
    this.isAnswered = true;
    this.effects.allowRetry(address);
    this.inbox.withdraw(address);
    // The start of the retry is committed before the tool runs, and the order goes in that commit.
    this.inbox.take(address);
    return this.#call(call, cancellation, slots);
  }

  /** Journals the answer, or else the expiry. An answer that was posted in time always wins. */
  async #settle(address: string): Promise<Reply> {
    const received = this.#answers.get(address);
    if (received) return this.#take(received);
    const message = this.inbox.posted(address);
    if (message && "answer" in message) return this.#take(message.answer);
    await this.options.trace.commit(expiryOf(address, Date.now()));
    return { deadline: true };
  }

  #take(answer: Answer): Reply {
    const { address } = answer;
    const { trace } = this.options;
    this.isAnswered = true;
    this.#answers.delete(address);
    if (this.#journaled.has(answer)) {
      // The branch was released before that commit, which may have failed.
      trace.checkWritable();
      trace.show(answer);
    } else {
      trace.emit(answer);
      this.inbox.take(address);
    }
    return (answer as Answer & { status: "complete" }).reply;
  }

  async #waitUntil(...[timer, context]: Parameters<Port["waitUntil"]>): Promise<void> {
    try {
      await this.track(this.#inner.waitUntil(timer, context));
    } catch (thrown) {
      if (!(thrown instanceof Waiting) || !this.#mayHold()) throw thrown;
      const place = { address: timer.address, nodeAddress: timer.address };
      const release = await this.hold(place, thrown.wakeAt, context.cancellation, context.slots);
      if (release === "unwind") throw thrown;
    }
  }

  #mayHold(): boolean {
    return !this.#inner.serial && !this.options.parking?.cancelled && this.#held.size < MOST_HELD;
  }

  /** Waits for a release, for `dueAt`, or until nothing else works. */
  async hold(
    { address, nodeAddress }: Pick<Call, "address" | "nodeAddress">,
    dueAt: number | undefined,
    cancellation: Cancellation,
    slots: Slots | undefined,
  ): Promise<Release> {
    let cancelAlarm = () => {};
    let stopListening = () => {};
    const loan = slots && this.#lend(nodeAddress, slots);
    const release = await new Promise<Release>((resolve) => {
      const end = (release: Release): void => {
        this.#asking.delete(address);
        resolve(release);
      };
      this.#held.set(address, end);
      stopListening = cancellation.onCancel(() => end("unwind"));
      if (dueAt !== undefined)
        cancelAlarm = this.options.platform.setAlarm(dueAt, () => end("due"));
      this.#checkIdle();
    });
    this.#held.delete(address);
    cancelAlarm();
    stopListening();
    loan?.end();
    await loan?.repaid;
    this.#checkIdle();
    return release;
  }

  #lend(nodeAddress: string, slots: Slots): { end(): void; repaid: Promise<void> } {
    let loan = this.#loans.get(nodeAddress);
    if (!loan) {
      let end = () => {};
      const lasting = new Promise<void>((resolve) => {
        end = resolve;
      });
      const repaid = slots.lendDuring(lasting).then(() => void this.#loans.delete(nodeAddress));
      loan = { end, repaid };
      this.#loans.set(nodeAddress, loan);
    }
    return loan;
  }

  /** Branches are held for as long as any such work is under way. */
  async track<T>(work: Promise<T>): Promise<T> {
    this.#busy++;
    this.#cancelIdle?.();
    this.#cancelIdle = undefined;
    try {
      return await work;
    } finally {
      this.#busy--;
      this.#checkIdle();
    }
  }

  /** Between two pieces of tracked work the engine uses only microtasks, which run before any timer. */
  #checkIdle(): void {
    if (this.#busy > 0 || this.#held.size === 0 || this.#cancelIdle) return;
    const lingerMs = Math.min(this.#held.size * LINGER_MS_PER_HELD, LONGEST_LINGER_MS);
    this.#cancelIdle = this.options.platform.whenIdle(this.isAnswered ? lingerMs : 0, () => {
      this.#cancelIdle = undefined;
      this.#unwind();
    });
  }

  #unwind(): void {
    for (const end of this.#held.values()) end("unwind");
  }
}
