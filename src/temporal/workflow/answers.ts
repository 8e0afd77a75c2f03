// What people decide about a run while it walks. A held branch takes its answer at once, and whatever
// is left goes to the next walk.
import type { Message } from "../../journal/mailbox.js";
import type { EventOf, RunEvent } from "../../protocol/events.js";
import type { OpenQuestion } from "../../protocol/outcome.js";
import type { Inbox } from "../../runtime/holding.js";
import { type Past, type PastCall, standingOf } from "../../runtime/past.js";
import { waitForAnswer } from "../../runtime/questions.js";

export type Answer = EventOf<"call.end">;

export class Answers implements Inbox {
  /** Every answer so far, with its question. A shard reports none of its settled calls. */
  readonly #given: [start: RunEvent, answer: Answer][] = [];
  /** Those that no walk has taken yet, by address. */
  readonly pending = new Map<string, Answer>();
  /** The addresses of the calls that are to be made again. */
  readonly retries = new Set<string>();
  /** The side effects with an unknown outcome that this walk has come to, and nobody has settled. */
  readonly unknown = new Map<string, OpenQuestion>();

  get hasPending(): boolean {
    return this.pending.size + this.retries.size > 0;
  }

  ask(question: OpenQuestion): void {
    if (question.tool !== undefined) this.unknown.set(question.address, question);
  }

  withdraw(address: string): void {
    this.unknown.delete(address);
  }

  posted(address: string): Message | undefined {
    const answer = this.pending.get(address);
    if (answer) return { address, answer };
    return this.retries.has(address) ? { address, retry: true } : undefined;
  }

  take(address: string): void {
    this.pending.delete(address);
    this.retries.delete(address);
  }

  /** Adds to a fresh `past` what only this object knows. */
  complete(past: Past): Past {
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

  post(answers: Answer[], retry: string[] = []): void {
    for (const answer of answers) this.pending.set(answer.address, answer);
    for (const address of retry) this.retries.add(address);
    for (const address of [...answers.map(({ address }) => address), ...retry])
      this.withdraw(address);
  }

  /** Call it when a walk has ended. It drops the answers that a shard has taken meanwhile. */
  noteStop({ calls }: Past): void {
    this.unknown.clear();
    for (const address of this.pending.keys()) {
      const call = calls.get(address);
      if (!call || standingOf(call) === "settled") this.pending.delete(address);
    }
  }

  /** What is pending, with what a resume brings. Its answer overrules an earlier order to retry. */
  takeWith(answers: Answer[], retry: string[]): { answers: Answer[]; retry: string[] } {
    for (const { address } of answers) this.retries.delete(address);
    const all = {
      answers: [...this.pending.values(), ...answers],
      retry: [...this.retries, ...retry],
    };
    this.pending.clear();
    this.retries.clear();
    return all;
  }

  /** The questions that are open during a walk. */
  openQuestions({ calls }: Past): OpenQuestion[] {
    const asked = [...calls.values()].filter((call) => standingOf(call) === "open");
    return [
      ...asked.flatMap(({ start }) => waitForAnswer(start).questions),
      ...this.unknown.values(),
    ];
  }
}
