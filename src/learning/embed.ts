// Embeddings for all the cases that a judge learns from.
import { setTimeout } from "node:timers/promises";
import { DocketError } from "../base/errors.js";
import { CallError } from "../protocol/call-error.js";
import { addSpent, nothingSpent, type Spent } from "../protocol/usage.js";
import type { Embed } from "./judge.js";
import type { LabelledState } from "./learn.js";
import { textOf } from "./model.js";

const BATCH = 64;
const ATTEMPTS = 5;

async function embedBatch(embed: Embed, model: string, texts: string[]): ReturnType<Embed> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await embed(model, texts);
    } catch (error) {
      if (!(error instanceof CallError)) throw error;
      const { retryable, retryAfterMs = 250 * 2 ** attempt } = error.options;
      if (!retryable || attempt === ATTEMPTS) throw new DocketError(error.code, error.message);
      await setTimeout(retryAfterMs);
    }
  }
}

/** Each distinct text is paid for once. */
export async function withEmbeddings(
  cases: LabelledState[],
  model: string,
  embed: Embed,
  onProgress: (done: number) => void,
): Promise<{ cases: LabelledState[]; dimensions: number; usage: Spent }> {
  const texts = [...new Set(cases.map(({ state }) => textOf(state)))];
  const byText = new Map<string, Float32Array>();
  const usage = nothingSpent();
  for (let from = 0; from < texts.length; from += BATCH) {
    const batch = texts.slice(from, from + BATCH);
    const reply = await embedBatch(embed, model, batch);
    addSpent(usage, reply.usage ?? {});
    for (const [index, text] of batch.entries()) {
      byText.set(text, Float32Array.from(reply.embeddings[index] ?? []));
    }
    onProgress(byText.size / texts.length);
  }
  const [dimensions = 0, other] = new Set([...byText.values()].map(({ length }) => length));
  if (other !== undefined) {
    throw new DocketError("invalid_reply", `${model} gave embeddings of different sizes.`);
  }
  const embedded = cases.map((labelled) => ({
    ...labelled,
    embedding: byText.get(textOf(labelled.state)),
  }));
  return { cases: embedded, dimensions, usage };
}
