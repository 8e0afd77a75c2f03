// Marks each answer as the events of an evaluation go by, live or from the journal.

import type { ErrorInfo } from "../base/errors.js";
import { getOwn, mapValues } from "../base/json.js";
import type { Case } from "../check/cases/cases.js";
import type { Label } from "../language/answers.js";
import { outermostIndex } from "../protocol/addresses.js";
import type { RunEvent } from "../protocol/events.js";
import type { JudgeReply } from "../protocol/host.js";
import { isLearned } from "../protocol/model-names.js";
import type { Plan } from "./plan.js";
import { type Verdict, verdictsOf } from "./verdicts.js";

/** An answer without its probabilities, which would fill the memory of a large evaluation. */
export interface Given {
  label: Label;
  confidence: number;
  /** What the judge gave to its own answer. */
  probability: number;
  squaredError: number;
  /** Set when a learned judge gave it. */
  local?: true;
}

/** One expected answer, and what each repeat gave for it: nothing, where the case met an error. */
export interface Mark {
  /** The index of its case. */
  index: number;
  /** Which item of a sift; otherwise 0. */
  item: number;
  expected: Label;
  given: (Given | undefined)[];
}

export const labelsIn = (given: Mark["given"]): Label[] =>
  given.flatMap((answer) => answer?.label ?? []);

/** Whether the event is a learned judge's reply. */
export function isLocalAnswer(event: RunEvent): boolean {
  if (event.type !== "call.end" || event.kind !== "judge" || event.status !== "complete")
    return false;
  return isLearned((event.reply as JudgeReply).model);
}

/** Brier's: for yes or no that of the one probability, and otherwise the sum over all options. */
function squaredErrorOf({ label, probabilities }: Verdict, expected: Label | undefined): number {
  const right = getOwn(probabilities, String(expected)) ?? 0;
  if (typeof label === "boolean") return (1 - right) ** 2;
  const squares = Object.values(probabilities).reduce((sum, share) => sum + share ** 2, 0);
  return squares - right ** 2 + (1 - right) ** 2;
}

function toGiven(verdict: Verdict, expected: Label | undefined): Given {
  const { label, confidence, probabilities } = verdict;
  const probability = getOwn(probabilities, String(label)) ?? 0;
  return { label, confidence, probability, squaredError: squaredErrorOf(verdict, expected) };
}

/** A position is an item of the run's map: all the cases, once for each repeat. */
export class MarkSheet {
  /** By position, then as in `Expected`. */
  readonly #answers = new Map<number, Record<string, Given>[]>();
  readonly #errors = new Map<number, ErrorInfo>();
  /** The positions that a learned judge answered. */
  readonly #local = new Set<number>();
  /** The models that were asked, and those that said they had answered. */
  readonly models = { asked: new Set<string>(), answered: new Set<string>() };

  constructor(readonly plan: Plan) {}

  add(event: RunEvent): void {
    const { judge, cases } = this.plan;
    this.#noteModel(event);
    if (isLocalAnswer(event)) this.#local.add(outermostIndex(event.address) as number);
    if (event.type !== "node.end" || event.node !== judge.node.label) return;
    const position = outermostIndex(event.address) as number;
    if (event.error) this.#errors.set(position, event.error);
    if (event.status !== "complete") return;
    const { expected } = cases[position % cases.length] as Case;
    const answers = verdictsOf(judge.node, event).map((verdicts, item) =>
      mapValues(verdicts, (verdict, question) => {
        const given = toGiven(verdict, getOwn(expected[item], question));
        return this.#local.has(position) ? { ...given, local: true as const } : given;
      }),
    );
    this.#answers.set(position, answers);
  }

  /** What each repeat answered. */
  given(index: number, item: number, question: string): Mark["given"] {
    return this.#positions(index).map((at) => getOwn(this.#answers.get(at)?.[item], question));
  }

  /** By item and question, the label of each repeat that was answered. */
  labels(index: number): Record<string, Label[]>[] {
    const rounds = this.#positions(index).map((at) => this.#answers.get(at) ?? []);
    const items = rounds.find((answers) => answers.length > 0) ?? [];
    return items.map((answers, item) =>
      mapValues(answers, (_, question) => labelsIn(this.given(index, item, question))),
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

  /** Why some repeat of a case has no answer. `unasked` stands in where the run never got that far. */
  errorOf(index: number, unasked: ErrorInfo): ErrorInfo | undefined {
    const position = this.#positions(index).find((at) => !this.#answers.has(at));
    return position === undefined ? undefined : (this.#errors.get(position) ?? unasked);
  }

  #noteModel(event: RunEvent): void {
    if (event.type === "call.start" && event.model) this.models.asked.add(event.model);
    if (event.type !== "call.end" || event.kind !== "judge" || event.status !== "complete") return;
    const { model } = event.reply as JudgeReply;
    if (model) this.models.answered.add(model);
  }

  #positions(index: number): number[] {
    const { cases, repeat } = this.plan;
    return Array.from({ length: repeat }, (_, round) => round * cases.length + index);
  }
}
