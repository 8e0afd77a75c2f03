// What a round of review looked at, and how one round's draft differs from the next one's.
import { diffArrays } from "diff";
import { isObject, type Json, type JsonObject, setOwn, toText } from "../../base/json.js";
import type { Entry } from "../../runs/tree/entry.js";
import type { LoadedRun } from "./loaded-run.js";

export const isReviewed = ({ kind, parent }: Entry): boolean =>
  kind === "review" || (kind === "round" && parent?.kind === "verify");

/** Adds what the nodes below `holder` wrote. Items, child workflows and checks keep theirs to themselves. */
function collectWrites(run: LoadedRun, holder: Entry, writes: JsonObject): JsonObject {
  for (const entry of holder.children) {
    if (run.tree.isCheck(entry) || entry.kind === "item" || (isReviewed(entry) && entry.reasons))
      continue;
    if (entry.kind !== "workflow") collectWrites(run, entry, writes);
    for (const { path, value } of run.eventsOf(entry, "node.end").at(-1)?.patch ?? []) {
      if (value !== undefined && !path.includes("$answers")) setOwn(writes, path.slice(1), value);
    }
  }
  return writes;
}

/** An agent's submitted value, or what the body of a verify wrote. */
export function draftOf(run: LoadedRun, round: Entry): Json | undefined {
  if (round.kind === "round") {
    const writes = collectWrites(run, round, {});
    return Object.keys(writes).length > 0 ? writes : undefined;
  }
  const parts = round.parent?.children ?? [];
  const turn = parts.slice(0, parts.indexOf(round)).findLast(({ kind }) => kind === "turn");
  const end = turn && run.eventsOf(turn, "call.end").at(-1);
  return end?.status === "complete" && "value" in end.reply ? end.reply.value : undefined;
}

export interface Passage {
  text: string;
  change?: "added" | "removed";
}

/** Drafts further apart than this many words are shown as replaced whole. */
const MOST_EDITS = 2000;

function comparePassages(before: string, after: string): Passage[] {
  // Unlike splitting at spaces, this finds the words of Chinese and Thai too.
  const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
  const wordsOf = (text: string): string[] =>
    Array.from(segmenter.segment(text), (it) => it.segment);
  const changes = diffArrays(wordsOf(before), wordsOf(after), { maxEditLength: MOST_EDITS }) ?? [
    { value: [before], added: false, removed: true },
    { value: [after], added: true, removed: false },
  ];
  return changes.map(({ value, added, removed }) => {
    const text = value.join("");
    return added || removed ? { text, change: added ? "added" : "removed" } : { text };
  });
}

/** A list is one text with a line for each item, so that an insertion shifts nothing. */
function linesOf(value: Json | undefined): string {
  if (value === undefined) return "";
  return Array.isArray(value) ? value.map(toText).join("\n") : toText(value);
}

/** Each part that differs, by its dotted path. */
export function differences(
  before: Json | undefined,
  after: Json | undefined,
  path: string[] = [],
): { path: string; passages: Passage[] }[] {
  if (isObject(before) && isObject(after)) {
    const [old, fresh] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
    const keys = new Set([...fresh.keys(), ...old.keys()]);
    return [...keys].flatMap((key) => differences(old.get(key), fresh.get(key), [...path, key]));
  }
  const [old, fresh] = [linesOf(before), linesOf(after)];
  return old === fresh ? [] : [{ path: path.join("."), passages: comparePassages(old, fresh) }];
}
