// The answers that the run service gives a run, also during a walk. Those wait for the next walk.
import type { EventOf, RunEvent } from "../../protocol/events.js";
import type { OpenQuestion } from "../../protocol/outcome.js";
import { Past, type PastCall, standingOf } from "../../runtime/past.js";
import { waitForAnswer } from "../../runtime/questions.js";

type Answer = EventOf<"call.end">;

const isOpen = (call: PastCall | undefined): boolean => !!call && standingOf(call) === "open";

export class Answers {
  /** Every answer so far, with its question. A shard reports none of its settled calls. */
  readonly #given: [start: RunEvent, answer: Answer][] = [];
  /** The calls that were open at the last stop. A shard reports none while it walks. */
  #lastOpen = new Map<string, PastCall>();
  #pending: Answer[] = [];

  get hasPending(): boolean {
    return this.#pending.length > 0;
  }

  isPending(address: string): boolean {
    return this.#pending.some((answer) => answer.address === address);
  }

  /** Adds to a fresh `past` what only this object knows. */
  complete(past: Past): Past {
    for (const [address, call] of this.#lastOpen)
      if (!past.calls.has(address)) past.calls.set(address, { ...call });
    for (const [start, answer] of this.#given) {
      if (!past.calls.has(start.address)) past.add(start);
      past.add(answer);
    }
    return past;
  }

  remember(answers: Answer[], past: Past): void {
    for (const answer of answers)
      this.#given.push([(past.calls.get(answer.address) as PastCall).start, answer]);
  }

  postpone(answers: Answer[]): void {
    this.#pending.push(...answers);
  }

  /** Call it when a walk has ended. It drops the answers to questions that the walk left behind. */
  noteStop(past: Past): void {
    this.#lastOpen = new Map([...past.calls].filter(([, call]) => isOpen(call)));
    this.#pending = this.#pending.filter(({ address }) => this.#lastOpen.has(address));
  }

  takePending(): Answer[] {
    return this.#pending.splice(0);
  }
}

/** The questions that are open during a walk. */
export function openQuestions(past = new Past()): OpenQuestion[] {
  return [...past.calls.values()]
    .filter(isOpen)
    .flatMap(({ start }) => waitForAnswer(start).questions);
}
