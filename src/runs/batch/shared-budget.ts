// One budget over many runs. A run can only hold itself to limits of its own, and may be on another
// machine, so each gets a grant out of what is left, and what it does not use comes back.
import type { ErrorInfo } from "../../base/errors.js";
import type { Budget } from "../../generated/workflow.js";
import { noUsage, roundedAmount, USAGE_FIELDS, type Usage } from "../../protocol/usage.js";
import { Meter, mergeBudget } from "../../runtime/meter.js";

type Field = (typeof USAGE_FIELDS)[number];

export interface Grant {
  /** What the run may use on top of what it has. */
  amounts: Budget;
  /** Whether it was all that was left. */
  isLast: boolean;
}

interface Request {
  /** What a run that outgrew its grant has used. */
  outgrown?: Usage;
  resolve(grant: Grant | undefined): void;
}

/** The field whose limit a run failed at. */
export function exhaustedField(error: ErrorInfo | undefined): Field | undefined {
  if (error?.code !== "budget_exhausted") return undefined;
  return USAGE_FIELDS.find((field) => error.message.includes(field));
}

export class SharedBudget {
  readonly limits: Budget;
  /** The limit that has ended the granting. */
  exhausted: Field | undefined;
  readonly #fields: Field[];
  readonly #total = new Meter({});
  readonly #byRun = new Map<string, Usage>();
  /** The most that one run has used. A smaller grant would be likely to leave a run half done. */
  readonly #largest = noUsage();
  readonly #grants = new Set<Grant>();
  readonly #queue: Request[] = [];
  #isClosed = false;

  /** `sharers` says how many runs may want a grant at once from now on. */
  constructor(
    limits: Budget | undefined,
    private readonly sharers: () => number,
  ) {
    this.limits = mergeBudget({}, limits);
    this.#fields = Object.keys(this.limits) as Field[];
  }

  get usage(): Usage {
    return this.#total.usage;
  }

  /** Why no more is granted, if it is for a limit. */
  get refusal(): string | undefined {
    const field = this.exhausted;
    if (field === undefined) return undefined;
    return this.usage[field] === null
      ? "A model's reply has no price, so the batch's costUsd limit cannot be kept. Give the model a price, or limit tokens instead."
      : `The batch's ${field} limit of ${this.limits[field]} is used up. Raise ${field} to go on.`;
  }

  usageOf(runId: string): Usage {
    return this.#byRun.get(runId) ?? noUsage();
  }

  /** Notes all that a run has used so far. */
  charge(runId: string, usage: Usage): void {
    this.#total.advance(this.usageOf(runId), usage);
    this.#byRun.set(runId, usage);
    for (const field of this.#fields)
      this.#largest[field] = Math.max(this.#largest[field], usage[field] ?? 0);
  }

  /** Waits while other runs hold too much. Undefined if nothing is left, or nothing more may start. */
  request(outgrown?: Usage): Promise<Grant | undefined> {
    return new Promise((resolve) => {
      // What is left goes to finishing runs before it goes to starting others.
      if (outgrown) this.#queue.unshift({ outgrown, resolve });
      else this.#queue.push({ resolve });
      this.serve();
    });
  }

  /** Its run must have been charged. Follow it with `request` or `serve`. */
  release(grant: Grant): void {
    this.#grants.delete(grant);
  }

  close(exhausted?: Field): void {
    this.exhausted ??= exhausted;
    this.#isClosed = true;
    this.serve();
  }

  serve(): void {
    for (let [first] = this.#queue; first; [first] = this.#queue) {
      if (this.#grants.size === 0) this.exhausted ??= this.#usedUp();
      const isOver = this.#isClosed || this.exhausted !== undefined;
      const grant = isOver ? undefined : this.#grantFor(first);
      if (!isOver && !grant) return;
      if (grant) this.#grants.add(grant);
      this.#queue.shift();
      first.resolve(grant);
    }
  }

  #free(field: Field): number {
    // A cost that is not known may be any.
    let free = (this.limits[field] as number) - (this.usage[field] ?? Infinity);
    for (const { amounts } of this.#grants) free -= amounts[field] as number;
    return Math.max(0, roundedAmount(free));
  }

  /** A limit of 0 stops nothing until a run wants some. */
  #usedUp(): Field | undefined {
    return this.#fields.find((field) => this.usage[field] !== 0 && this.#free(field) === 0);
  }

  #grantFor({ outgrown }: Request): Grant | undefined {
    const others = this.#grants.size;
    const amounts: Budget = {};
    let isLast = others === 0;
    for (const field of this.#fields) {
      const free = this.#free(field);
      const wanted = Math.max(this.#largest[field], outgrown ? 2 * (outgrown[field] ?? 0) : 0);
      if (others > 0 && this.limits[field] !== 0 && (free === 0 || free < wanted)) return undefined;
      const share = free / Math.max(1, this.sharers() - others);
      const amount = Math.max(wanted, field === "costUsd" ? share : Math.ceil(share));
      amounts[field] = outgrown && others === 0 ? free : Math.min(free, amount);
      isLast &&= amounts[field] === free;
    }
    return { amounts, isLast };
  }
}

/** The limits for a run that has `used` so much. Every field is given, to replace an earlier grant. */
export function limitsOf({ amounts }: Grant, used: Usage, own: Budget = {}): Budget {
  return Object.fromEntries(
    USAGE_FIELDS.map((field) => {
      const granted = roundedAmount((used[field] ?? 0) + (amounts[field] ?? Infinity));
      return [field, Math.min(granted, own[field] ?? Infinity)];
    }),
  );
}
