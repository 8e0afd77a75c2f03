// JSON Patch on a scenario, in which `__proto__` and `constructor` are keys like any other.
import jsonPatch, { type Operation } from "fast-json-patch";
import { copy, isObject, type Json } from "../base/json.js";
import { LIMITS } from "../base/limits.js";
import { sizeOf } from "../engine/size.js";

/** A copy whose objects inherit nothing, so that a path can reach only the scenario's own keys. */
function bare(value: Json): Json {
  if (Array.isArray(value)) return value.map(bare);
  if (!isObject(value)) return value;
  const object = Object.create(null);
  for (const [key, member] of Object.entries(value)) object[key] = bare(member);
  return object;
}

/** Throws if the operation does not apply. Changes neither argument. */
export function applyOperation(document: Json, operation: Operation): Json {
  const writes = operation.op === "add" || operation.op === "replace" || operation.op === "remove";
  const target = writes ? bare(document) : copy(document);
  const { newDocument } = jsonPatch.applyOperation(target, copy(operation), true, true, !writes);
  // Each `copy` can double the scenario.
  if (sizeOf([newDocument]).values > LIMITS.documentValues) {
    throw new Error(`The scenario would hold more than ${LIMITS.documentValues} values`);
  }
  return copy(newDocument);
}
