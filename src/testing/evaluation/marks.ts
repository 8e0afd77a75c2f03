// Marks each answer as the events of an evaluation go by, live or from the journal.
import type { ErrorInfo } from "../../language/errors.js";
import type { RunEvent } from "../../language/events.js";
import { getOwn } from "../../language/json.js";
import type { Case } from "./cases.js";
import type { Plan } from "./plan.js";
import { type Label, type Verdict, verdictsOf } from "./verdicts.js";

/** An answer without its probabilities, which would fill the memory of a large evaluation. */
export interface Given {
  question: string;
  /** Which item of a sift; otherwise 0. */
  item: number;
  label: Label;
  confidence: number;
  /** What the judge gave to its own answer. */
  probability: number;
  squaredError: number;
}

/** One expected answer, and what each repeat gave for it: nothing, where the case met an error. */
export interface Mark {
  /** The index of its case. */
  index: number;
  item: number;
  expected: Label;
  given: (Given | undefined)[];
}

/** Brier's: for yes or no that of the one probability, and otherwise the sum over all options. */
function squaredErrorOf({ label, probabilities }: Verdict, expected: Label | undefined): number {
  const right = getOwn(probabilities, String(expected)) ?? 0;
  if (typeof label === "boolean") return (1 - right) ** 2;
  const squares = Object.values(probabilities).reduce((sum, share) => sum + share ** 2, 0);
  return squares - right ** 2 + (1 - right) ** 2;
}

export class MarkSheet {
  /** By the map's item: all the cases, once for each repeat. */
  readonly #outcomes: (Given[] | ErrorInfo | undefined)[];

  constructor(readonly plan: Plan) {
    this.#outcomes = new Array(plan.cases.length * plan.repeat);
  }

  /** A later ending of a case replaces an earlier one. */
  add(event: RunEvent): void {
    const { judge, cases } = this.plan;
    if (event.type !== "node.end" || event.node !== judge.node.label) return;
    const position = Number(/\[(\d+)\]/.exec(event.address)?.[1]);
    if (event.status !== "complete") {
      if (!Array.isArray(this.#outcomes[position])) this.#outcomes[position] = event.error;
      return;
    }
    const { expected } = cases[position % cases.length] as Case;
    this.#outcomes[position] = verdictsOf(judge.node, event).flatMap((verdicts, item) =>
      Object.entries(verdicts).map(([question, verdict]) => ({
        question,
        item,
        label: verdict.label,
        confidence: verdict.confidence,
        probability: getOwn(verdict.probabilities, String(verdict.label)) ?? 0,
        squaredError: squaredErrorOf(verdict, getOwn(expected[item], question)),
      })),
    );
  }

  /** What each repeat answered. */
  given(index: number, item: number, question: string): Mark["given"] {
    return this.#repeats(index).map((outcome) =>
      Array.isArray(outcome)
        ? outcome.find((given) => given.item === item && given.question === question)
        : undefined,
    );
  }

  marks(question: string): Mark[] {
    return this.plan.cases.flatMap(({ expected: items }, index) =>
      items.flatMap((labels, item) => {
        const expected = getOwn(labels, question);
        if (expected === undefined) return [];
        return { index, item, expected, given: this.given(index, item, question) };
      }),
    );
  }

  /** The first error of a case's repeats. `unasked` stands in where the run never got that far. */
  errorOf(index: number, unasked: ErrorInfo): ErrorInfo | undefined {
    return this.#repeats(index)
      .map((outcome) => outcome ?? unasked)
      .find((outcome): outcome is ErrorInfo => !Array.isArray(outcome));
  }

  #repeats(index: number): (Given[] | ErrorInfo | undefined)[] {
    const { cases, repeat } = this.plan;
    return Array.from(
      { length: repeat },
      (_, round) => this.#outcomes[round * cases.length + index],
    );
  }
}
