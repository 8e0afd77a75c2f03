// Arithmetic on the calls that part of a workflow makes, kept apart by how that part ends.
import { COUNTS, type Count } from "../../protocol/usage.js";
import type { Range } from "../shape.js";

export type Calls = Record<Count, Range>;

/** `rejected:LABEL` goes to the verify with that label. `failed` matters where it is caught. */
export type Exit = "done" | "ended" | "escalated" | "failed" | `rejected:${string}`;

/** The calls made up to each exit. An exit that cannot happen is absent. */
export type Cost = ReadonlyMap<Exit, Calls>;

export const exactly = (count: number): Range => ({ min: count, max: count });
export const upTo = (max: number): Range => ({ min: 0, max });

export function eachCount<T>(make: (count: Count) => T): Record<Count, T> {
  return Object.fromEntries(COUNTS.map((count) => [count, make(count)])) as Record<Count, T>;
}

export const calls = (given: Partial<Calls> = {}): Calls =>
  eachCount((count) => given[count] ?? exactly(0));

export const NO_CALLS = calls();

export function add(a: Calls, b: Calls): Calls {
  return eachCount((count) => ({
    min: a[count].min + b[count].min,
    max: a[count].max + b[count].max,
  }));
}

/** No calls, however often they are repeated, are none. */
const product = (a: Range, b: Range): Range => ({
  min: a.min * b.min,
  max: a.max && b.max && a.max * b.max,
});

export const times = (each: Calls, repeats: Range): Calls =>
  eachCount((count) => product(each[count], repeats));

/** From the least of any to the most of any. */
export function span(all: Iterable<Calls>): Calls {
  const [first = NO_CALLS, ...others] = all;
  return others.reduce(
    (a, b) =>
      eachCount((count) => ({
        min: Math.min(a[count].min, b[count].min),
        max: Math.max(a[count].max, b[count].max),
      })),
    first,
  );
}

export const ends = (exit: Exit, made = NO_CALLS): Cost => new Map([[exit, made]]);

export function either(costs: Cost[]): Cost {
  const merged = new Map<Exit, Calls>();
  for (const [exit, made] of costs.flatMap((cost) => [...cost])) {
    merged.set(exit, span([made, merged.get(exit) ?? made]));
  }
  return merged;
}

export const without = (cost: Cost, exit: Exit): Cost =>
  new Map([...cost].filter(([other]) => other !== exit));

export const plus = (cost: Cost, more: Calls): Cost =>
  new Map([...cost].map(([exit, made]) => [exit, add(made, more)]));

export function sequence(costs: Cost[]): Cost {
  return costs.reduce((first, next) => {
    const done = first.get("done");
    return done ? either([without(first, "done"), plus(next, done)]) : first;
  }, ends("done"));
}

/** Up to `most` rounds. A round that ends as `again` leads to another, and the last to `exhausted`. */
export function rounds(round: Cost, again: Exit, most: number, exhausted: Exit): Cost {
  const repeated = round.get(again);
  if (!repeated) return round;
  return either([
    plus(without(round, again), times(repeated, upTo(most - 1))),
    ends(exhausted, times(repeated, exactly(most))),
  ]);
}

/** When a branch stops, those before it finish, and those after it get anywhere from nowhere to their end. */
export function together(branches: Cost[]): Cost {
  const most = branches
    .map((branch) => times(span(branch.values()), upTo(1)))
    .reduce(add, NO_CALLS);
  const widen = (made: Calls) =>
    eachCount((count) => ({ min: made[count].min, max: most[count].max }));
  return new Map(
    [...sequence(branches)].map(([exit, made]) => [exit, exit === "done" ? made : widen(made)]),
  );
}

/** A map's items. One that stops may be the first, and the others may all have run meanwhile. */
export function forEach(item: Cost, length: Range): Cost {
  if (length.max === 0) return ends("done");
  const stopped = plus(without(item, "done"), times(span(item.values()), upTo(length.max - 1)));
  const done = item.get("done");
  if (done) return either([stopped, ends("done", times(done, length))]);
  return length.min === 0 ? either([stopped, ends("done")]) : stopped;
}

/** An end node ends only its own workflow, whose caller goes on. */
export function returned(cost: Cost): Cost {
  const ended = cost.get("ended");
  return ended ? either([without(cost, "ended"), ends("done", ended)]) : cost;
}

/** A failure may come before the first call or after the last, and the run goes on. */
export function caught(cost: Cost): Cost {
  return either([without(cost, "failed"), ends("done", times(span(cost.values()), upTo(1)))]);
}
