// Patches over a document's structural errors, so that its other mistakes are found in the same pass.
// A patch claims as little as it can, and so causes no diagnostics of its own. The result never runs.

import {
  copy,
  getOwn,
  isObject,
  type Json,
  type JsonObject,
  type Path,
  setOwn,
  valueAt,
} from "../base/json.js";
import { validate } from "../generated/workflow-validator.cjs";
import { NODE_KINDS } from "../language/kinds.js";
import { pointer } from "../schema/references.js";
import { type Violation, violationsOf } from "../schema/violations.js";
import type { Source } from "./source.js";

/** What a repaired document has in place of a node that could not be repaired. */
export type WrittenInvalidNode = { node: "invalid"; label: string };

/** Valid values for fields that have no bearing on the state. */
const STAND_INS: JsonObject = {
  version: 1,
  name: "?",
  description: "",
  budget: {},
  instructions: "?",
  reason: "?",
  question: "?",
  kind: "?",
  tools: [],
  model: "?",
  timeout: "1s",
  every: "1s",
  for: "1s",
  deadline: "1s",
  approve: [],
  with: "?",
  source: "?",
  repeatable: false,
  retry: { attempts: 1 },
  lifetime: "task",
  onExhausted: "fail",
  threshold: 0.5,
  concurrency: 1,
  batch: 1,
  maxIters: 2,
  maxItems: 1,
  maxReviews: 2,
  maxTasks: 1,
  maxToolCalls: 1,
  maxTurns: 1,
};

/** A renamed key or a replaced node may uncover further errors. */
const MOST_PASSES = 4;

const isNode = (value: Json | undefined): value is JsonObject =>
  isObject(value) && ("node" in value || "label" in value) && !("assert" in value);

/** The document with a valid structure, unless too little of it can be kept. */
export function repair(source: Source): Source | undefined {
  const document = copy(source.value);
  /** The keys as they were written, by the pointer of what they were renamed to. */
  const written = new Map<string, string>();
  const invalidNodes = new Set<Json | undefined>();

  function dropKey({ path, meant }: Violation): void {
    const owner = valueAt(document, path.slice(0, -1)) as JsonObject;
    const key = String(path.at(-1));
    if (meant !== undefined) {
      setOwn(owner, meant, owner[key] as Json);
      written.set(pointer([...path.slice(0, -1), meant]), key);
    } else if (owner.node === "agent") {
      // The key may have been meant as either of these.
      if (!owner.agent) owner.instructions ??= "?";
      owner.out ??= {};
    }
    delete owner[key];
  }

  function patch({ path, meant }: Violation): void {
    const whole = meant === undefined ? path : [...path, meant];
    const depth = whole.findLastIndex(
      (_, end) => end === 0 || isNode(valueAt(document, whole.slice(0, end))),
    );
    const end = isNode(valueAt(document, path)) ? path.length : depth;
    const owner = valueAt(document, whole.slice(0, end));
    const standIn = getOwn(STAND_INS, String(whole[end]));
    if (!isObject(owner) || invalidNodes.has(owner)) return;
    if (standIn !== undefined) {
      owner[String(whole[end])] = standIn;
    } else if (end > 0) {
      const label = typeof owner.label === "string" ? owner.label : "";
      for (const key of Object.keys(owner)) delete owner[key];
      Object.assign(owner, { node: "invalid", label } satisfies WrittenInvalidNode);
      invalidNodes.add(owner);
    }
  }

  function locate(...[path, within]: Parameters<Source["locate"]>): ReturnType<Source["locate"]> {
    const original: Path = path.map(
      (step, index) => written.get(pointer(path.slice(0, index + 1))) ?? step,
    );
    return source.locate(original, within);
  }

  /** The schema has no "invalid" kind, so its complaints about such a node are ignored. */
  const isOutsideInvalidNodes = ({ path }: Violation): boolean =>
    ![path, path.slice(0, -1)].some((at) => invalidNodes.has(valueAt(document, at)));

  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const violations = violationsOf(validate, document, NODE_KINDS).filter(isOutsideInvalidNodes);
    if (violations.length === 0) return { file: source.file, value: document, locate };
    const unknownKeys = violations.filter(({ code }) => code === "unknown-key");
    if (unknownKeys.length > 0) unknownKeys.forEach(dropKey);
    else violations.forEach(patch);
  }
  return undefined;
}
