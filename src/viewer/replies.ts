// What the server tells the page, apart from a run's events.
import type { Json } from "../base/json.js";
import type { Answer } from "../language/answers.js";
import type { Question } from "../language/questions.js";
import type { Learned } from "../protocol/judgements.js";
import type { OpenQuestion } from "../protocol/outcome.js";

export type ListedQuestion = OpenQuestion & { runId: string; workflow: string };

/** One way in which an answer does not fit. `problem` completes a sentence about the part at `path`. */
export interface Misfit {
  address: string;
  path: string[];
  problem: string;
}

/** The `error` of a reply. */
export interface Refusal {
  code: string;
  message: string;
  /** With `invalid_answer`. */
  misfits?: Misfit[];
  /** With `already_answered`. */
  by?: string;
  value?: Json;
}

/** What became of a question. `withdrawn`: its run has left it behind, ended or been deleted. */
export type Fate =
  { status: "open" | "expired" | "withdrawn" } | { status: "answered"; by?: string; value: Json };

/** A judge's distinct cases in the latest runs, and how many of them have all their labels. */
export interface JudgeTally {
  workflow: string;
  node: string;
  cases: number;
  labelled: number;
}

/** A request, or one item of a sift's, with the questions that nobody has labelled. */
export interface LabelCase {
  runId: string;
  address: string;
  state: Json;
  /** Of its least sure answer. */
  confidence: number;
  learned?: Learned;
  asked: { id: string; question: Question; answer: Answer }[];
}

export type LabelQueue = JudgeTally & { next: LabelCase[] };

export interface Session {
  /** The token's name. Absent if the server has no tokens. */
  name?: string;
  may: string[];
  /** Corrections are stored in a journal, which runs on Temporal do not have. */
  keepsCorrections?: boolean;
}
