// What is known about the state at one point of a workflow. A block gets a scope of its own, which
// holds only what the block changes, so branching costs as much as the branches write.
import type { Site } from "../reporter.js";
import {
  type Fact,
  type Form,
  isNothing,
  isScalar,
  MISSING,
  type Shape,
  UNKNOWN,
  union,
} from "../shape.js";

export interface Binding {
  shape: Shape;
  /** Counts up with every write, so that what was learnt about an older value does not carry over. */
  version: number;
  /** Where it was written. The input's keys have none. */
  site?: Site;
  /** Written on some paths through its scope only. */
  sometimes?: boolean;
}

/** Forgetting a fact costs a needless warning at worst, and keeps checking linear. */
const MOST_FACTS = 16;

const contradicts = (a: Fact, b: Fact) =>
  a.value === b.value ? a.holds !== b.holds : a.holds && b.holds;

export class Scope {
  readonly writes = new Map<string, Binding>();
  private readonly facts = new Map<string, Fact[]>();
  private readonly clock: { now: number };
  /** When the last *opaque merge* was: code that merged an object whose keys cannot be told. */
  opaqueMergeAt = 0;
  /** How many conditions decide whether a run comes this way. */
  conditionDepth: number;
  /** How many conditions, and lists that may be empty, can keep a run from coming this way. */
  optionalDepth: number;
  /** Every path to here has escalated, or come to an end node. */
  ended = false;

  /** `initial` gives the keys of the input. */
  constructor(
    private readonly initial: (key: string) => Shape,
    private readonly parent?: Scope,
  ) {
    this.clock = parent?.clock ?? { now: 0 };
    this.conditionDepth = parent?.conditionDepth ?? 0;
    this.optionalDepth = parent?.optionalDepth ?? 0;
  }

  fork(): Scope {
    return new Scope(this.initial, this);
  }

  /** A scope for a path that only some runs take: those in which the facts hold. */
  branch(facts: Fact[] = []): Scope {
    const scope = this.fork();
    scope.conditionDepth++;
    scope.optionalDepth++;
    scope.assume(facts);
    return scope;
  }

  lookup(key: string): Binding {
    const binding = this.writes.get(key) ?? this.parent?.lookup(key) ?? this.initialBinding(key);
    const mayHaveChanged = binding.version < this.opaqueMergeAt && !key.includes("$");
    return mayHaveChanged ? { ...binding, shape: UNKNOWN } : binding;
  }

  /** What was last seen written at a key, although an opaque merge may have replaced it since. */
  lastKnown(key: string): Binding {
    return this.writes.get(key) ?? this.parent?.lastKnown(key) ?? this.initialBinding(key);
  }

  private initialBinding(key: string): Binding {
    return { shape: key.includes("$") ? MISSING : this.initial(key), version: 0 };
  }

  write(key: string, shape: Shape, site?: Site, sometimes = false): void {
    this.writes.set(key, { shape, site, sometimes, version: ++this.clock.now });
  }

  /** Notes an opaque merge, after which nothing is certain of any older key. */
  forgetTypes(): void {
    this.opaqueMergeAt = ++this.clock.now;
  }

  hasOpaqueMerge(): boolean {
    return this.opaqueMergeAt > 0 || (this.parent?.hasOpaqueMerge() ?? false);
  }

  /** The keys that nodes have written, here or further out. */
  keys(): string[] {
    return [...(this.parent?.keys() ?? []), ...this.writes.keys()];
  }

  /** The name of a path's present value in facts. */
  subject(path: readonly string[]): string {
    const key = path[0] ?? "";
    const value = `${key}@${this.lookup(key).version}`;
    return path.length > 1 ? `${value}.${path.slice(1).join(".")}` : value;
  }

  assume(facts: Fact[]): void {
    for (const fact of facts) {
      const earlier = this.facts.get(fact.subject) ?? [];
      this.facts.set(fact.subject, [...earlier.slice(-MOST_FACTS), fact]);
    }
  }

  denies(fact: Fact): boolean {
    const known = this.facts.get(fact.subject)?.some((other) => contradicts(fact, other));
    return known || (this.parent?.denies(fact) ?? false);
  }

  /** The forms that the value named `subject` can still take, given what is known here. */
  narrow(shape: Shape, subject: string): Shape {
    const allows = (value: Fact["value"]) => !this.denies({ subject, value, holds: true });
    const isUnion = shape.filter((form) => form.kind === "object").length > 1;
    return shape.flatMap((form): Shape => {
      if (isNothing(form)) {
        if (form.given?.some((fact) => this.denies(fact))) return [];
        if (allows(null)) return [form];
        return form.kind === "presumed" ? UNKNOWN : [];
      }
      if (form.kind === "object" && isUnion) {
        // One of several objects is told from the others by a tag.
        const isRuledOut = (key: string) =>
          form.property(key).every(isScalar) &&
          this.narrow(form.property(key), `${subject}.${key}`).length === 0;
        return form.keys.some(isRuledOut) ? [] : [form];
      }
      if (!isScalar(form) || !form.values || form.values.every(allows)) return [form];
      const values = form.values.filter(allows);
      return values.length > 0 ? [{ ...form, values }] : [];
    });
  }

  /** Continues from the end of a fork that every run takes. Its `local`, such as an index, stays behind. */
  commit(fork: Scope, local?: Binding): void {
    this.opaqueMergeAt = Math.max(this.opaqueMergeAt, fork.opaqueMergeAt);
    for (const [key, binding] of fork.writes) {
      const sometimes = binding.sometimes && (this.writes.get(key)?.sometimes ?? true);
      if (binding.version !== local?.version) this.writes.set(key, { ...binding, sometimes });
    }
    this.assume(fork.ownFacts());
    this.ended ||= fork.ended;
  }

  /** Continues from the end of whichever branch a run took. `cause` says why a key may be unset. */
  join(branches: Scope[], cause: string): void {
    const live = branches.filter((branch) => !branch.ended);
    if (live.length <= 1) {
      if (live[0]) this.commit(live[0]);
      else this.ended = true;
      return;
    }
    const writers = new Map<string, Scope[]>();
    for (const branch of live) {
      for (const key of branch.writes.keys()) {
        if (!writers.has(key)) writers.set(key, []);
        writers.get(key)?.push(branch);
      }
    }
    const joined = [...writers].map(([key, those]) => {
      // Beyond a few branches, those that leave a key alone are not worth telling apart.
      const isFew = live.length <= MOST_FACTS || those.length === live.length;
      const shapes = (isFew ? live : [...those, this.fork()]).map((branch) =>
        branch.shapeAtExit(key, cause),
      );
      const always =
        those.length === live.length && those.every((b) => !b.writes.get(key)?.sometimes);
      const sometimes = !always && (this.writes.get(key)?.sometimes ?? true);
      return { key, shape: union(...shapes), site: those[0]?.writes.get(key)?.site, sometimes };
    });
    if (live.some((branch) => branch.opaqueMergeAt > 0)) this.forgetTypes();
    for (const { key, shape, site, sometimes } of joined) this.write(key, shape, site, sometimes);
  }

  private ownFacts(): Fact[] {
    const all: Fact[] = [];
    for (const facts of this.facts.values()) all.push(...facts);
    return all;
  }

  /** A key's shape at the end of this branch, with each empty form tied to the branch's facts. */
  private shapeAtExit(key: string, cause: string): Shape {
    return this.narrow(this.lookup(key).shape, this.subject([key])).map((form): Form => {
      if (!isNothing(form)) return form;
      const given = [...(form.given ?? []), ...this.ownFacts().slice(0, MOST_FACTS)];
      const why = form.cause ?? (form.kind === "null" ? undefined : cause);
      return { kind: form.kind, cause: why, given: given.slice(-2 * MOST_FACTS) };
    });
  }
}
