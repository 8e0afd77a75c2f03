// Seeded damage to files. MUTANTS and SEED in the environment make the search longer, or another.
import fc from "fast-check";
import { parse, stringify } from "yaml";
import { copy, setOwn } from "../../src/base/json.js";
import { DocketError } from "../../src/index.js";

const SEED = Number(process.env.SEED ?? 1);
export const MUTANTS = Number(process.env.MUTANTS ?? 100);

const NAMES = ["", " ", "__proto__", "constructor", "toString", "length", "$", "a$b", "a.b", "1"];
const VALUES = [
  ...[null, true, false, 0, -1, 1, 2, 0.5, 2 ** 53, 1e308, [], [[]], [null], {}, [{}]],
  ...NAMES,
  ...["返金", "\ud800", "\0", "a\nb", "*/", "%", "#", "{", "{$}", "{x?}", "{__proto__.a}", "0s"],
  ...["(", "!x", "s => {", "s => s", "() => null", "object", "array", "integer", ".", "/"],
  ...[{ $ref: "#" }, { $ref: "#/schemas/Nope" }, { $ref: "#/%" }, { file: "." }, { enum: [] }],
  ...[{ type: "object" }, { pattern: "(" }, { allOf: [{ $ref: "#" }] }, { not: {} }, { node: 1 }],
];
const KEYS = [
  ...NAMES,
  ..."when as out requires failedAs timeout retry result input output state node label".split(" "),
  ..."type enum const default properties required items anyOf $ref $id $defs criteria".split(" "),
];
const SNIPPETS = [
  ...":-#&*!|>%@`'\"\\{}[],;?$.=\t\r\n\0\ufeff\u2028",
  ...["  ", ": ", "- ", "? ", "&a ", "*a", "!!set ", "!!binary ", "\n---\n", "<<: ", ".inf", "~"],
];

/** Every place in a value, as its holder and key. */
function slotsOf(holder) {
  if (typeof holder !== "object" || holder === null) return [];
  return Object.keys(holder).flatMap((key) => [[holder, key], ...slotsOf(holder[key])]);
}

export function mutateText(text, pick) {
  const lines = text.split("\n");
  const at = pick([...Array(text.length + 1).keys()]);
  const line = pick([...lines.keys()]);
  return pick([
    () => text.slice(0, at) + pick(SNIPPETS) + text.slice(at),
    () => text.slice(0, at) + pick(SNIPPETS) + text.slice(at + 1),
    () => text.slice(0, at) + text.slice(at + pick([1, 2, 10, Infinity])),
    () => lines.toSpliced(line, 1).join("\n"),
    () => lines.toSpliced(line, 0, pick(lines)).join("\n"),
    () => lines.with(line, pick([" ", "  ", ""]) + lines[line].replace(/^ {2}/, "")).join("\n"),
  ])();
}

export function mutateValue(value, pick) {
  const root = { value: copy(value) };
  const slots = slotsOf(root);
  const [holder, key] = pick(slots);
  const [donor, donorKey] = pick(slots);
  const other = () => copy(pick([pick(VALUES), donor[donorKey]]));
  const remove = () => (Array.isArray(holder) ? holder.splice(key, 1) : delete holder[key]);
  const add = (name, added) =>
    Array.isArray(holder) ? holder.push(added) : setOwn(holder, name, added);
  pick([
    () => setOwn(holder, key, other()),
    () => setOwn(holder, key, typeof holder[key] === "string" ? pick(NAMES) : [holder[key]]),
    () => typeof holder[key] === "string" && setOwn(holder, key, mutateText(holder[key], pick)),
    () => add(pick(KEYS), other()),
    () => add(donorKey, copy(donor[donorKey])),
    () => add(pick(NAMES), holder[key]) + remove(),
    remove,
  ])();
  return root.value ?? null;
}

/** YAML or JSON text, damaged in its characters or in its values. */
export function mutateDocument(text, pick) {
  if (pick([true, false, false, false])) return mutateText(text, pick);
  const once = mutateValue(parse(text, { maxAliasCount: -1 }), pick);
  const value = pick([true, false, false]) ? mutateValue(once, pick) : once;
  return pick([stringify, JSON.stringify])(value);
}

/**
 * Gives each fault that `attempt` throws, once, with the shortest mutant that shows it. A
 * `DocketError` is a proper refusal. `make` gets a seeded way to choose from a list.
 */
export async function crashesOf(make, attempt) {
  const crashes = new Map();
  let accepted = 0;
  for (const numbers of fc.sample(fc.infiniteStream(fc.noBias(fc.nat())), {
    seed: SEED,
    numRuns: MUTANTS,
  })) {
    const mutant = make((list) => list[numbers.next().value % list.length]);
    try {
      await attempt(mutant);
      accepted++;
    } catch (error) {
      if (error instanceof DocketError) continue;
      const fault = error.stack.split("\n", 3).join("\n");
      if (!(crashes.get(fault)?.length < mutant.text.length)) crashes.set(fault, mutant.text);
    }
  }
  if (accepted === 0) throw new Error("No mutant was accepted, so the seeds are not being read.");
  return [...crashes].map(([fault, text]) => `${fault}\n${text}`);
}
