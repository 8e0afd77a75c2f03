// A learned judge as data, and what it makes of a state.
import { getOwn, type Json, mapValues } from "../base/json.js";
import type { Field } from "../base/terms.js";
import {
  type Answer,
  type Answers,
  answerValue,
  computeConfidence,
  optionsOf,
} from "../language/answers.js";
import type { Question, Questions } from "../language/questions.js";
import { type Classifier, probabilitiesOf } from "./classifier.js";
import { oddsBy, type Prototypes } from "./prototypes.js";
import { type TermCounts, type Vector, Vocabulary } from "./vocabulary.js";

/** Plain answers by question id. */
export type Labels = Record<string, boolean | string | number>;

/** What the promise is about: every label that a case has is the one that was given. */
export const agreesWith = (labels: Labels, given: Labels | undefined): boolean =>
  Object.entries(labels).every(([id, label]) => getOwn(given, id) === label);

/** What training gives. */
export interface Fitted {
  questions: Questions;
  terms: TermCounts;
  /** One for each question, in their order. */
  classifiers: Classifier[];
  /** The mean of the embeddings. What all texts of one subject share would only slow the training. */
  center: number[];
  /** For each question, if there are embeddings and these help. */
  prototypes: Prototypes[];
  /** For each path that holds text, the least share of it that must be known words, and whether it may be empty. */
  familiarity: [path: string, least: number, isOptional: boolean][];
}

export interface Model extends Fitted {
  /** The label of the node that it learned from. */
  label: string;
  target: number;
  /** How sure it must be to answer. */
  threshold: number;
  /** The share of requests that go to the real judge anyway. */
  audit: number;
  embeddings?: { model: string; dimensions: number };
}

export interface Prediction {
  /** For each question, the probabilities of its options. */
  shares: Float64Array[];
  /** From 0 to 1. It is 0 for a state unlike any that the model learned from. */
  sureness: number;
}

/** How much an embedding counts beside the words and their pieces, which each have the length 1. */
const EMBEDDING_WEIGHT = 6;

/** In the order of a classifier's classes. */
export const classesOf = (question: Question): string[] =>
  question.type === "noul" ? ["false", "true"] : optionsOf(question);

/** The unit vector from the center to an embedding. It is empty for a model with no embeddings. */
export function directionFrom(center: number[], embedding: ArrayLike<number> = []): Float32Array {
  // The cases' embeddings have 32 bits, and a request must get the answer that was calibrated.
  const offsets = center.map((mean, index) => Math.fround(embedding[index] as number) - mean);
  const length = Math.hypot(...offsets) || 1;
  return Float32Array.from(offsets, (offset) => offset / length);
}

export function featuresOf(
  vocabulary: Vocabulary,
  fields: Field[],
  direction: Float32Array,
): Vector {
  const { at, values } = vocabulary.vectorOf(fields);
  if (direction.length === 0) return { at, values };
  return {
    at: Int32Array.of(...at, ...Array.from(direction, (_, index) => vocabulary.size + index)),
    values: Float32Array.of(...values, ...direction.map((value) => value * EMBEDDING_WEIGHT)),
  };
}

/** The lead of the likeliest option over the next. */
function marginOf(shares: Float64Array): number {
  const sorted = shares.toSorted();
  return (sorted.at(-1) as number) - (sorted.at(-2) ?? 0);
}

const likeliest = (shares: Float64Array): number => shares.indexOf(Math.max(...shares));

export class Predictor {
  readonly vocabulary: Vocabulary;

  constructor(private readonly model: Fitted) {
    this.vocabulary = new Vocabulary(model.terms);
  }

  /** Whether the state is like those that the model learned from, so that it is worth an embedding. */
  knows(fields: Field[]): boolean {
    const known = this.vocabulary.familiarity(fields);
    const isFamiliar = this.model.familiarity.every(
      ([path, least, isOptional]) => (known.get(path) ?? (isOptional ? 1 : 0)) >= least,
    );
    return isFamiliar && this.vocabulary.knowsKeys(fields) && this.vocabulary.knowsAny(fields);
  }

  predict(fields: Field[], embedding?: ArrayLike<number>): Prediction {
    const { center, classifiers, prototypes } = this.model;
    const direction = directionFrom(center, embedding);
    const vector = featuresOf(this.vocabulary, fields, direction);
    const shares = classifiers.map((classifier, index) =>
      probabilitiesOf(classifier, vector, oddsBy(prototypes[index] ?? [], direction)),
    );
    const sureness = shares.reduce((product, each) => product * marginOf(each), 1);
    return { shares, sureness: this.knows(fields) ? sureness : 0 };
  }

  labelsOf(prediction: Prediction): Labels {
    return mapValues(this.answersOf(prediction, 0), answerValue) as Labels;
  }

  /**
   * The chosen option gets at least the probability `least`, and a choice that confidence. The promise
   * is about labels, and a workflow's own thresholds would otherwise turn some of those into others.
   */
  answersOf({ shares }: Prediction, least: number): Answers {
    const entries = Object.entries(this.model.questions).map(([id, question], index) => [
      id,
      toAnswer(question, shares[index] as Float64Array, least),
    ]);
    return Object.fromEntries(entries);
  }
}

function toAnswer(question: Question, shares: Float64Array, least: number): Answer {
  const chosen = likeliest(shares);
  const own = shares[chosen] as number;
  const rest = own >= least ? 1 : (1 - least) / (1 - own);
  const raised = [...shares].map((share, at) =>
    at === chosen ? Math.max(own, least) : share * rest,
  );
  const rounded = raised.map((share) => Math.round(share * 1e6) / 1e6);
  if (question.type === "noul") return { type: "noul", noul: rounded[1] as number };
  const options = classesOf(question);
  const probabilities = Object.fromEntries(
    options.map((option, at) => [option, rounded[at] as number]),
  );
  if (question.type === "score") return { type: "score", score: chosen, probabilities };
  const confidence = Math.max(computeConfidence(question, probabilities), least);
  return { type: "choice", choice: options[chosen] as string, probabilities, confidence };
}

/** What an embedding model is shown of a state. */
export function textOf(state: Json): string {
  const values = typeof state === "object" && state !== null ? Object.values(state) : [];
  const only = values.length === 1 ? values[0] : state;
  return typeof only === "string" ? only : JSON.stringify(state);
}
