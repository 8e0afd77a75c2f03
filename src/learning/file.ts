// A learned judge's file: JSON, with its weights in base64 and a checksum over the whole.
import { createHash } from "node:crypto";
import { existsSync, renameSync, statSync } from "node:fs";
import { DocketError } from "../base/errors.js";
import { readText, writeText } from "../base/files.js";
import { isObject, type Json } from "../base/json.js";
import { LIMITS } from "../base/limits.js";
import { type Model, Predictor } from "./model.js";

const KIND = "docket learned judge";
/**
 * Raise it with any change to the file, or to the terms that a state is turned into, and keep reading
 * the earlier ones.
 */
const FORMAT = 1;

type Stored = Omit<Model, "classifiers" | "prototypes"> & {
  classifiers: { classes: number; scale: number; weights: string }[];
  prototypes: string[][];
};

const toBase64 = (numbers: Int8Array): string => Buffer.from(numbers.buffer).toString("base64");
const fromBase64 = (text: string): Int8Array => new Int8Array(Buffer.from(text, "base64"));

const checksumOf = (model: Stored): string =>
  createHash("sha256").update(JSON.stringify(model)).digest("hex").slice(0, 32);

export function writeModel(file: string, { classifiers, prototypes, ...rest }: Model): void {
  const model: Stored = {
    ...rest,
    classifiers: classifiers.map(({ classes, scale, weights }) => ({
      classes,
      scale,
      weights: toBase64(weights),
    })),
    prototypes: prototypes.map((classes) => classes.map(toBase64)),
  };
  const content = { kind: KIND, format: FORMAT, checksum: checksumOf(model), model };
  // A server may be reading the file, and must find the old judge or the new one, whole.
  const temporary = `${file}.${process.pid}.tmp`;
  writeText(temporary, `${JSON.stringify(content)}\n`);
  renameSync(temporary, file);
}

export interface LoadedModel extends Model {
  /** Tells this model from any other, whatever its file is called. */
  id: string;
  predictor: Predictor;
}

export function readModel(file: string): LoadedModel {
  function refuse(problem: string): never {
    throw new DocketError("invalid_learned_judge", `${file} ${problem}`);
  }

  const damaged = "is damaged, or is no learned judge. Make it again with `docket learn`.";
  const text = readText(file, LIMITS.inputBytes);
  let content: Json;
  try {
    content = JSON.parse(text);
  } catch {
    refuse(damaged);
  }
  if (!isObject(content) || content.kind !== KIND || !isObject(content.model)) refuse(damaged);
  if (content.format !== FORMAT) {
    refuse(`has the format ${content.format}, and this Docket reads ${FORMAT}. Upgrade Docket.`);
  }
  const model = content.model as unknown as Stored;
  const id = checksumOf(model);
  if (content.checksum !== id) refuse(damaged);
  const classifiers = model.classifiers.map((stored) => ({
    ...stored,
    weights: fromBase64(stored.weights),
  }));
  const prototypes = model.prototypes.map((classes) => classes.map(fromBase64));
  const whole = { ...model, classifiers, prototypes };
  return { ...whole, id, predictor: new Predictor(whole) };
}

/** A slip in `-o` must not cost a workflow or its cases. */
export function checkReplaceable(file: string): void {
  if (!existsSync(file)) return;
  const text = statSync(file).isFile() ? readText(file, LIMITS.inputBytes) : undefined;
  if (text === "" || text?.startsWith(`{"kind":"${KIND}"`)) return;
  throw new DocketError("file_exists", `${file} is no learned judge, so it is not replaced.`);
}
