// A host's learned judges, in front of its real one.
import { statSync } from "node:fs";
import { DocketError } from "../base/errors.js";
import { type Json, sameJson } from "../base/json.js";
import type { Environment } from "../base/secrets.js";
import type { Config } from "../generated/config.js";
import { type LoadedModel, readModel } from "../learning/file.js";
import { type Judge, judgeWith } from "../learning/judge.js";
import { configuredEmbeddings } from "./models/embeddings.js";

/** A service opens a host for each run, and reading a model takes longer than many a run does. */
const loaded = new Map<string, { changedAt?: number; model: LoadedModel }>();

function modelIn(file: string): LoadedModel {
  const changedAt = statSync(file, { throwIfNoEntry: false })?.ctimeMs;
  const known = loaded.get(file);
  if (known && known.changedAt === changedAt) return known.model;
  const model = readModel(file);
  loaded.set(file, { changedAt, model });
  return model;
}

export function behindLearned(
  files: string[],
  real: Judge,
  { config, env, audit }: { config: Config; env: Environment; audit?: number },
): Judge {
  const models = files.map((file) => ({ file, model: modelIn(file) }));
  for (const [index, { file, model }] of models.entries()) {
    const twin = models
      .slice(0, index)
      .find((other) => sameJson(other.model.questions as Json, model.questions as Json));
    // The second would see only what the first was unsure of, on which its promise does not hold.
    if (twin) {
      throw new DocketError(
        "invalid_learned_judge",
        `${twin.file} and ${file} answer the same questions. Use one of them.`,
      );
    }
  }
  const embed = configuredEmbeddings(config, env);
  return models.reduceRight(
    (judge, { file, model }) => judgeWith(model, file, judge, { audit, embed }),
    real,
  );
}
