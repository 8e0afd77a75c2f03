// A learned judge in front of the real one.
import { createHash } from "node:crypto";
import { basename } from "node:path";
import { DocketError, messageOf } from "../base/errors.js";
import { isObject, type Json, sameJson } from "../base/json.js";
import { fieldsOf } from "../base/terms.js";
import { quote } from "../base/wording.js";
import type { JudgeReply, JudgeRequest } from "../protocol/host.js";
import { LEARNED_PREFIX } from "../protocol/model-names.js";
import { addSpent, nothingSpent, type TokenUsage } from "../protocol/usage.js";
import { type LoadedModel, readModel } from "./file.js";
import { type Labels, type Prediction, textOf } from "./model.js";

export type Judge = (request: JudgeRequest) => Promise<JudgeReply<unknown>>;

/** Gives one embedding for each text. */
export type Embed = (
  model: string,
  texts: string[],
  signal?: AbortSignal,
) => Promise<{ embeddings: ArrayLike<number>[]; usage?: TokenUsage }>;

export interface LearnedJudgeOptions {
  /** The share of requests that go to the real judge anyway. Default: the file's. */
  audit?: number;
  /** Needed if the file was learned with embeddings. */
  embed?: Embed;
}

/** At `memo.learned` of a real judge's reply to a request that a learned judge saw first. It is stored. */
export type Passage = {
  id: string;
  /** Whether it was passed on whatever the learned judge thought, which makes it a fair sample. */
  audit: boolean;
  /** On an audit, what the learned judge would have answered. */
  labels?: Labels;
};

export function checkAudit(audit: number): void {
  if (typeof audit === "number" && audit >= 0 && audit <= 1) return;
  throw new DocketError("invalid_usage", `The audit is a share from 0 to 1, not ${quote(audit)}.`);
}

/** Not at random, so that a retry or a resume goes the same way. */
function isAudited({ runId = "", address }: JudgeRequest, audit: number): boolean {
  const hash = createHash("sha256").update(`${runId}\n${address}`).digest();
  return hash.readUInt32BE() / 2 ** 32 < audit;
}

function together(
  first: TokenUsage | undefined,
  second: TokenUsage | undefined,
): TokenUsage | undefined {
  if (!first) return second;
  const total = nothingSpent();
  for (const usage of [first, second ?? {}]) addSpent(total, usage);
  return total;
}

/** What has been said of each model. A batch or a server opens a host for each run, with one model. */
const warnings = new WeakMap<LoadedModel, Set<string>>();

/** A judge that answers from the file when it is sure enough, and otherwise asks `judge`. */
export function learnedJudge(file: string, judge: Judge, options: LearnedJudgeOptions = {}): Judge {
  return judgeWith(readModel(file), file, judge, options);
}

/** As `learnedJudge`, once the file is read. */
export function judgeWith(
  model: LoadedModel,
  file: string,
  judge: Judge,
  options: LearnedJudgeOptions,
): Judge {
  const { audit = model.audit, embed } = options;
  checkAudit(audit);
  if (model.embeddings && !embed) {
    const message = `${file} was learned with the embeddings of ${model.embeddings.model}. Give "embed", or name the file in a config's "learned".`;
    throw new DocketError("invalid_learned_judge", message);
  }
  const { predictor } = model;
  const warned = warnings.get(model) ?? new Set();
  warnings.set(model, warned);

  function warnOnce(topic: string, message: string): void {
    if (!warned.has(topic)) process.emitWarning(message, "DocketWarning");
    warned.add(topic);
  }

  async function predict({
    state,
    signal,
  }: JudgeRequest): Promise<{ sure?: Prediction; usage?: TokenUsage }> {
    const fields = fieldsOf(state);
    const ifSure = (prediction: Prediction) =>
      prediction.sureness >= model.threshold ? prediction : undefined;
    if (!model.embeddings || !embed) return { sure: ifSure(predictor.predict(fields)) };
    if (!predictor.knows(fields)) return {};
    try {
      const { embeddings, usage = {} } = await embed(
        model.embeddings.model,
        [textOf(state)],
        signal,
      );
      const [embedding] = embeddings;
      if (embedding?.length === model.embeddings.dimensions) {
        return { sure: ifSure(predictor.predict(fields, embedding)), usage };
      }
      warnOnce(
        "embedding",
        `${file} does not answer: ${model.embeddings.model} now gives embeddings of another size.`,
      );
      return { usage };
    } catch (error) {
      signal.throwIfAborted();
      warnOnce(
        "embedding",
        `${file} got no embedding, so the real judge answers. ${messageOf(error)}`,
      );
      return {};
    }
  }

  return async (request) => {
    if (!sameJson(request.questions as Json, model.questions as Json)) {
      if (request.label === model.label) {
        warnOnce(
          "questions",
          `${file} no longer applies: the questions of ${quote(model.label)} have changed. The real judge answers until you learn it again.`,
        );
      }
      return judge(request);
    }
    const { sure, usage } = await predict(request);
    const isAudit = isAudited(request, audit);
    if (sure && !isAudit) {
      const answers = predictor.answersOf(sure, model.target);
      return { answers, model: LEARNED_PREFIX + basename(file), usage: usage ?? nothingSpent() };
    }
    const reply = await judge(request);
    // The runtime says what is wrong with any other reply.
    if (!isObject(reply)) return reply;
    const learned: Passage = {
      id: model.id,
      audit: isAudit,
      ...(sure && { labels: predictor.labelsOf(sure) }),
    };
    const own =
      isObject(reply.memo) || reply.memo === undefined ? reply.memo : { judge: reply.memo };
    return { ...reply, usage: together(usage, reply.usage), memo: { ...own, learned } };
  };
}
