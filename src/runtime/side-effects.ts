// Keeps account of the calls of tools that are not repeatable, so that no ending hides one whose
// outcome is unknown, and no replay leaves a recorded one behind.

import type { ErrorInfo } from "../base/errors.js";
import { quote } from "../base/wording.js";
import type { Cancellation } from "../engine/cancellation.js";
import type { Port } from "../engine/port.js";
import { Cancelled, endingOf, FatalFailure, isCatchable, Waiting } from "../engine/stops.js";
import { isWithin, withoutIndexes } from "../protocol/addresses.js";
import type { Call, HostToolCall, Reply } from "../protocol/calls.js";
import { isFinished, type OpenQuestion, type Outcome } from "../protocol/outcome.js";
import { type Past, standingOf } from "./past.js";
import type { PortOptions } from "./port.js";
import { recordedQuestions } from "./questions.js";
import type { Memory } from "./replay.js";
import { isRepeatable } from "./responder.js";

export type Verdict = Pick<Outcome, "status" | "error" | "questions">;
export type Concluded<Ending> = Omit<Ending, keyof Verdict> & Verdict;

type Within = (address: string) => boolean;
/** The unknown outcomes in work that ran elsewhere. `retrying`: make the ordered retries first. */
export type Elsewhere = (within: Within, retrying: boolean) => Promise<OpenQuestion[]>;

/**
 * The failed side effects that a plain resume makes again: the one whose error the run ended with,
 * and the same node's in other items if they had that very error. Nobody has seen any other.
 */
export function failuresReportedAs(reported: ErrorInfo | undefined, { calls }: Past): string[] {
  if (!reported) return [];
  const node = withoutIndexes(reported.address);
  return [...calls].flatMap(([address, past]) => {
    const error = past.end?.status === "failed" ? past.end.error : undefined;
    const same = error?.code === reported.code && error.message === reported.message;
    return same && standingOf(past) === "failed" && withoutIndexes(address) === node ? address : [];
  });
}

function questionIn(thrown: unknown): OpenQuestion | undefined {
  if (thrown instanceof Waiting) return thrown.questions[0];
  return thrown instanceof Cancelled ? thrown.cutOff : undefined;
}

export class SideEffects {
  /** The port to walk with. */
  readonly port: Port;
  /** By address. */
  readonly #unknown = new Map<string, OpenQuestion>();
  /** The recorded side effects that this walk has not come to, by address. */
  readonly #unreached = new Map<string, HostToolCall>();
  /** The addresses of the nodes that were cancelled, for example by a sibling's failure. */
  readonly #abandoned = new Set<string>();
  /** Whether this walk went another way than the journal did. */
  #diverged = false;

  constructor(
    private readonly inner: Port,
    private readonly memory: Memory | undefined,
    private readonly options: Pick<PortOptions, "responder" | "outside">,
    private readonly elsewhere?: Elsewhere,
  ) {
    const call: Port["call"] = (call, cancellation, slots) =>
      this.#isSideEffect(call)
        ? this.#call(call, cancellation)
        : inner.call(call, cancellation, slots);
    this.port = { ...inner, call, abandon: (addresses) => this.abandon(addresses) };
    if (memory) this.#recall(memory.past);
  }

  /** Adds the unknown outcomes to how a walk ended, or fails it for a side effect that it missed. */
  async conclude<Ending extends Verdict>(walked: Ending): Promise<Concluded<Ending>> {
    const { status } = walked;
    const everywhere = (): boolean => true;
    let ending: Concluded<Ending> = walked;
    let unknown: OpenQuestion[];
    try {
      if (isFinished(status) || (status === "waiting" && this.#diverged)) this.#checkNoneMissed();
      unknown = await this.#unknownOutcomes(everywhere, status !== "failed");
    } catch (thrown) {
      const { output, escalation, questions, wakeAt, ...rest } = walked as Ending &
        Partial<Outcome>;
      ending = { ...rest, ...endingOf(thrown) } as Concluded<Ending>;
      unknown = await this.#unknownOutcomes(everywhere, false);
    }
    const asked = new Set(ending.questions?.map(({ address }) => address));
    const hidden = unknown.filter(({ address }) => !asked.has(address));
    if (hidden.length === 0) return ending;
    return { ...ending, questions: [...(ending.questions ?? []), ...hidden] };
  }

  /** A person has given the result of a call whose outcome was unknown. */
  settle(address: string): void {
    this.#unknown.delete(address);
  }

  /** The next call at this address is really made, and not answered from the journal. */
  allowRetry(address: string): void {
    this.memory?.retry?.add(address);
  }

  #recall(past: Past): void {
    const questionOf = recordedQuestions(past);
    for (const [address, recorded] of past.calls) {
      const { call, repeatable } = recorded.start;
      const standing = repeatable === false ? standingOf(recorded) : "unfinished";
      if (standing === "unfinished") continue;
      this.#unreached.set(address, call as HostToolCall);
      if (standing === "unknown" && !this.memory?.answers?.has(address))
        this.#unknown.set(address, questionOf(call));
    }
    this.port.emit = (event) => {
      this.#diverged ||= past.contradicts(event);
      this.inner.emit?.(event);
    };
  }

  #isSideEffect(call: Call): boolean {
    // Even an empty map would hash the address.
    if (this.#unreached.size > 0 && this.#unreached.has(call.address)) return true;
    return !isRepeatable(call, this.options.responder);
  }

  async #call<C extends Call>(call: C, cancellation: Cancellation): Promise<Reply<C>> {
    const { address } = call;
    if (this.#diverged && !this.#unreached.has(address)) this.#checkNoneMissed();
    try {
      const reply = await this.inner.call(call, cancellation);
      this.#unknown.delete(address);
      this.#unreached.delete(address);
      return reply;
    } catch (thrown) {
      const question = questionIn(thrown);
      if (question) this.#unknown.set(address, question);
      else if (isCatchable(thrown)) this.#unknown.delete(address);
      if (question || isCatchable(thrown)) this.#unreached.delete(address);
      throw thrown;
    }
  }

  abandon(addresses: string[]): Promise<OpenQuestion[]> {
    if (this.#unreached.size > 0) for (const address of addresses) this.#abandoned.add(address);
    const roots = new Set(addresses);
    return this.#unknownOutcomes((address) => isWithin(address, roots), true);
  }

  /** A retry that a person ordered is made even if the walk no longer comes to its branch. */
  async #unknownOutcomes(within: Within, retrying: boolean): Promise<OpenQuestion[]> {
    const { outside } = this.options;
    const retries = retrying && !outside.cancelled;
    for (const address of retries ? (this.memory?.retry ?? []) : []) {
      const call = this.#unreached.get(address);
      if (!call || !this.#unknown.has(address) || !within(address)) continue;
      await this.#call(call, outside).catch((thrown) => {
        if (!isCatchable(thrown) && !(thrown instanceof Waiting)) throw thrown;
      });
    }
    const others = (await this.elsewhere?.(within, retries)) ?? [];
    return [...this.#unknown.values(), ...others].filter(({ address }) => within(address));
  }

  #checkNoneMissed(): void {
    for (const [address, { request }] of this.#unreached) {
      if (isWithin(address, this.#abandoned)) continue;
      throw new FatalFailure(
        "replay_mismatch",
        `The run has called the tool ${quote(request.tool)} at ${address}, but this replay goes another way. Resume with the version of Docket that started the run.`,
      );
    }
  }
}
