// v2's predicates as conditions. A predicate is simply false of a missing or wrongly typed value,
// where a condition may fail, so each guards its own reads. What a condition cannot say is code.

import type { Json, Path } from "../../base/json.js";
import type * as V2 from "../../generated/agentrun.js";
import { type Draft, withoutUndefined } from "./draft.js";
import { inCode, inCondition, literal, stateFunction } from "./javascript.js";
import { shown, stepsOf } from "./reads.js";

const ASK_THRESHOLD = 0.6;
const SHORTEST_QUOTE = 8;
/** Past this, a list of values reads better as code than as a row of comparisons. */
const LONGEST_COMPARISON = 200;

const SAME_JSON = [
  'const isContainer = (part) => typeof part === "object" && part !== null;',
  "const same = (a, b) =>",
  "  isContainer(a) && isContainer(b)",
  "    ? Array.isArray(a) === Array.isArray(b) &&",
  "      Object.keys(a).length === Object.keys(b).length &&",
  "      Object.keys(a).every((key) => Object.hasOwn(b, key) && same(a[key], b[key]))",
  "    : a === b;",
];

interface Site {
  draft: Draft;
  /** Where the predicate is written within its node. */
  field: Path;
  /** The key that the predicate's paths start from, if not the state itself. */
  base?: string;
}

function pathOf(written: string, steps: Path, { draft, field, base }: Site): string[] {
  if (base !== undefined) return [base, ...written.split(".")];
  return stepsOf(written, [...field, ...steps], draft);
}

/** Has code test the `value` at a path, and gives the condition that reads its answer. */
function byCode(
  path: string[],
  test: string,
  { draft, field }: Site,
  { ifAbsent = false, definitions = [] as string[] } = {},
): string {
  const code = stateFunction(
    ...definitions,
    `const value = ${inCode(path)};`,
    `if (value === undefined) return ${ifAbsent};`,
    `return ${test};`,
  );
  return draft.compute("test", field, code);
}

/**
 * The checker refuses a comparison that the schemas rule out, which in v2 is merely false. A
 * fallback of the compared type tells it that the value may be anything, so it warns at most.
 */
function equals(path: string[], value: Json): string {
  const read = inCondition(path);
  if (value === null) return `${read} !== undefined && ${read} === null`;
  const other = [false, true, 0, 1, "", "unset"].find(
    (candidate) => typeof candidate === typeof value && candidate !== value,
  );
  return `(${read} ?? ${literal(other)}) === ${literal(value)}`;
}

function ordered(path: string[], operator: ">=" | "<", bound: number): string {
  const read = inCondition(path);
  return `typeof ${read} === "number" && ${read} ${operator} ${bound}`;
}

function oneOf(path: string[], values: Json[], site: Site): string {
  if (values.some((value) => typeof value === "object" && value !== null)) {
    // As an object literal, a "__proto__" key would set the prototype.
    const list = `JSON.parse(${literal(literal(values))})`;
    return byCode(path, `${list}.some((other) => same(value, other))`, site, {
      definitions: SAME_JSON,
    });
  }
  const row = values.map((value) => equals(path, value)).join(" || ");
  if (row !== "" && row.length <= LONGEST_COMPARISON) return row;
  return byCode(path, `${literal(values)}.includes(value)`, site);
}

function hasType(path: string[], type: V2.HasType["type"], site: Site): string {
  switch (type) {
    case "null":
      return equals(path, null);
    case "integer":
      return byCode(path, "Number.isInteger(value)", site);
    case "array":
      return byCode(path, "Array.isArray(value)", site);
    case "object":
      return byCode(
        path,
        'typeof value === "object" && value !== null && !Array.isArray(value)',
        site,
      );
    default:
      return `typeof ${inCondition(path)} === "${type}"`;
  }
}

function quoteMissing({ field, pages }: V2.QuoteMissing, path: string[], site: Site): string {
  const sources = pages.map(
    (page, index) => `${inCode(pathOf(page, ["pages", index], site))} ?? []`,
  );
  const ofRecord = field === undefined ? "null" : `entry?.[${literal(field)}]`;
  const code = stateFunction(
    String.raw`const bare = (text) => text.normalize("NFKC").toLowerCase().replace(/[^\p{L}\p{M}\p{N}]/gu, "");`,
    'const texts = (part) => (typeof part === "string" ? [part] : Object.values(part ?? {}).flatMap(texts));',
    `const pages = texts([${sources.join(", ")}]).map(bare);`,
    `return [${inCode(path)} ?? []]`,
    "  .flat()",
    `  .map((entry) => (typeof entry === "string" ? entry : ${ofRecord}))`,
    `  .filter((quote) => typeof quote === "string" && quote.trim().length >= ${SHORTEST_QUOTE})`,
    "  .map(bare)",
    "  .some((quote) => !pages.some((page) => page.includes(quote)));",
  );
  return site.draft.compute("test", site.field, code);
}

function ask({ instructions, state, criteria, gte = ASK_THRESHOLD }: V2.Ask, site: Site): string {
  const { draft, field, base } = site;
  if (base !== undefined) {
    const message = 'A poll tests its result and asks no judge. Use a "loop" for that.';
    draft.error("misplaced-ask", message, field);
  }
  const holds = withoutUndefined({ type: "boolean", description: instructions, criteria }) as Json;
  const as = draft.scratchKey("ask");
  draft.extra("ask", field, {
    node: "judge",
    state: shown(state, draft, [...field, "state"]),
    out: { type: "object", properties: { holds } },
    as,
  });
  return `${as}$answers.answers.holds.noul >= ${gte}`;
}

function not({ of }: V2.Not, site: Site): string {
  const field = [...site.field, "of"];
  if (of.predicate === "ask") {
    const message = '"not" cannot hold an "ask". Word the question the other way round.';
    site.draft.error("misplaced-ask", message, field);
  }
  const inner = condition(of, { ...site, field });
  return /^\w+$/.test(inner) ? `!${inner}` : `!(${inner})`;
}

/** Gives the condition, after adding to the draft any node that must run before it is tested. */
export function condition(predicate: V2.Predicate, site: Site): string {
  if (predicate.predicate === "ask") return ask(predicate, site);
  if (predicate.predicate === "not") return not(predicate, site);
  if (predicate.predicate === "no_new_items") {
    const path = pathOf(predicate.key, ["key"], site);
    return byCode(path, "Array.isArray(value) ? value.length === 0 : !value", site, {
      ifAbsent: true,
    });
  }
  const path = pathOf(predicate.path, ["path"], site);
  switch (predicate.predicate) {
    case "field_true":
      return oneOf(path, [true], site);
    case "field_equals":
      return oneOf(path, [predicate.value], site);
    case "in":
      return oneOf(path, predicate.values, site);
    case "gte":
      return ordered(path, ">=", predicate.n);
    case "lt":
      return ordered(path, "<", predicate.n);
    case "count_gte":
      return byCode(
        path,
        `Array.isArray(value) ? value.length >= ${predicate.n} : typeof value === "number" && value >= ${predicate.n}`,
        site,
      );
    case "empty":
      return byCode(
        path,
        'Array.isArray(value) ? value.length === 0 : value === null || value === ""',
        site,
        { ifAbsent: true },
      );
    case "field_type":
      return hasType(path, predicate.type, site);
    case "quote_missing":
      return quoteMissing(predicate, path, site);
  }
}
