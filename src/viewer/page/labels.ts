// The labels that a question allows, and storing a person's choice among them.
import { getOwn } from "../../base/json.js";
import type { Answer } from "../../language/answers.js";
import { answerValue } from "../../language/answers.js";
import type { Question } from "../../language/questions.js";
import type { Correction } from "../../protocol/judgements.js";
import type { Verdict } from "../../runs/tree/verdicts.js";
import type { Session } from "../replies.js";
import { post, withQuery } from "./api.js";

export type Label = Correction["label"];

export interface Option {
  label: Label;
  name: string;
  meaning?: string | null;
  share: number;
  /** Whether it is the judge's answer. */
  chosen: boolean;
}

export const nameOf = (label: Label): string =>
  typeof label === "boolean" ? (label ? "yes" : "no") : String(label);

/** In the order of the question. */
export function optionsOf(question: Question, answer: Answer, verdict?: Verdict): Option[] {
  // Under a threshold, it is that which makes an answer a yes, and not being the likelier one.
  const value = verdict && answer.type === "noul" ? verdict.passed : answerValue(answer);
  const criteria = (question.criteria ?? {}) as Record<string, string | null>;
  const option = (label: Label, share: number): Option => {
    const meaning = getOwn(criteria, String(label));
    return { label, name: nameOf(label), meaning, share, chosen: label === value };
  };
  if (answer.type === "noul") return [option(true, answer.noul), option(false, 1 - answer.noul)];
  return Object.keys(criteria).map((name) =>
    option(answer.type === "score" ? Number(name) : name, getOwn(answer.probabilities, name) ?? 0),
  );
}

export const likeliestFirst = (options: Option[]): Option[] =>
  options.toSorted((a, b) => b.share - a.share);

export const mayLabel = ({ keepsCorrections, may }: Session): boolean =>
  keepsCorrections === true && may.includes("answer");

/** A null withdraws the label. */
export async function storeLabel(
  { runId, address }: { runId: string; address: string },
  question: string,
  label: Label | null,
): Promise<void> {
  await post(withQuery("api/corrections", { id: runId }), {
    address,
    labels: { [question]: label },
  });
}
