// Where a run's events go: to its journal and to its observer, either of which may be absent.

import type { DocketError } from "../base/errors.js";
import { copy } from "../base/json.js";
import { FatalFailure } from "../engine/stops.js";
import type { Writer } from "../journal/writer.js";
import type { CallEvent, LifeEvent, NodeEvent, RunEvent } from "../protocol/events.js";

type Untimed = NodeEvent | CallEvent | LifeEvent;

export interface Observers {
  /** Gets a copy of each event. Nothing that it does, returns or throws affects the run. */
  onEvent?(event: RunEvent): unknown;
  /** For Docket's own displays, which are trusted with the event itself: copying a state is slow. */
  watch?(event: RunEvent): unknown;
}

export function timed<Event extends Untimed>(event: Event): Event & { time: number } {
  const stamped = event as Event & { time: number };
  stamped.time ??= Date.now();
  return stamped;
}

function tell(observer: (event: RunEvent) => unknown, event: RunEvent): void {
  try {
    const returned = observer(event);
    if (returned instanceof Promise) returned.catch(() => {});
  } catch {
    // An observer's mistakes are its own.
  }
}

const toFailure = ({ code, message }: DocketError): FatalFailure => new FatalFailure(code, message);

export class Trace {
  constructor(
    private readonly observers: Observers,
    private readonly writer?: Pick<Writer, "append" | "flush" | "failure">,
  ) {}

  /** Whether anybody takes the events. */
  get wanted(): boolean {
    return this.durable || this.observed;
  }

  /** Whether anybody sees the events that are not stored. */
  get observed(): boolean {
    return Boolean(this.observers.onEvent ?? this.observers.watch);
  }

  /** Whether the run can be resumed. */
  get durable(): boolean {
    return this.writer !== undefined;
  }

  /** For an event that the journal already holds, or never does. */
  show(event: Untimed): void {
    const { onEvent, watch } = this.observers;
    if (watch) tell(watch, timed(event));
    if (onEvent) tell(onEvent, copy(timed(event)));
  }

  emit(event: Untimed): void {
    this.writer?.append(timed(event));
    this.show(event);
  }

  /** As `emit`, but nobody learns of the event before it is on disk. */
  async commit(event: Untimed): Promise<void> {
    if (this.writer) {
      this.writer.append(timed(event));
      try {
        await this.writer.flush();
      } catch (error) {
        throw toFailure(error as DocketError);
      }
    }
    this.show(event);
  }

  /** No call is worth making once its reply could not be kept. */
  checkWritable(): void {
    if (this.writer?.failure) throw toFailure(this.writer.failure);
  }
}
