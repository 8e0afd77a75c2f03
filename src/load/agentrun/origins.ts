// The way back from a place in a converted document to the v2 text that it came from.
import { getOwn, type Json, member, type Path, valueAt } from "../../base/json.js";
import type { Source } from "../source.js";

/** For each converted document and node, the part of the v2 document that it stands for. */
export type Origins = Map<unknown, Path>;

/** Where v2 may have written what Docket has under these names. */
const V2_NAMES: Record<string, Path[]> = {
  as: [["label"]],
  atLeast: [["gte"]],
  concurrency: [["maxConcurrency"]],
  itemErrorsAs: [["failedAs"]],
  items: [["itemsPath"]],
  question: [["path"]],
  reason: [["summary"]],
  result: [["resultPath"], ["output", "path"]],
  value: [["valuePath"]],
};

export function locateThrough(source: Source, converted: Json, origins: Origins): Source["locate"] {
  return (path, within) => {
    let value: Json | undefined = converted;
    let at: Path = [];
    let lost = false;
    for (const step of path) {
      value = member(value, step);
      const origin = origins.get(value);
      const next = [[step], ...(getOwn(V2_NAMES, String(step)) ?? [])]
        .map((steps) => [...at, ...steps])
        .find((candidate) => valueAt(source.value, candidate) !== undefined);
      lost = !origin && (lost || !next);
      at = origin ?? (lost ? at : (next as Path));
    }
    if (lost) return source.locate(at);
    // An offset into a text that was rewritten would point at the wrong character.
    return source.locate(at, valueAt(source.value, at) === value ? within : { key: within?.key });
  };
}
