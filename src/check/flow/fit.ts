// Whether a value can fit a schema. Only a value that never can is reported.
import type { Path } from "../../base/json.js";
import { didYouMean, listOf, nearMiss, plural, quote } from "../../base/wording.js";
import { inside, type Site } from "../reporter.js";
import {
  describeShape,
  type Fields,
  type Form,
  isAbsent,
  isScalar,
  type List,
  type Shape,
} from "../shape.js";
import type { Flow } from "./flow.js";

interface Misfit {
  path: Path;
  /** Completes a sentence that starts with the path. */
  problem: string;
}

/** Schemas may be recursive, so the comparison stops somewhere. */
const MOST_COMPARISONS = 2_000;
const MOST_LEVELS = 8;

function findMisfits(whole: Shape, schema: Shape): Misfit[] {
  let comparisons = 0;

  function ofFields(given: Fields, wanted: Fields, path: Path): Misfit[] {
    const extra = given.keys.filter((key) => !wanted.keys.includes(key));
    const lacking = wanted.keys.filter(
      (key) =>
        !wanted.property(key).some(isAbsent) &&
        given.property(key).every(({ kind }) => kind === "missing"),
    );
    const lacks = lacking.map((key) => {
      const near = nearMiss(key, extra);
      const hint = near === undefined ? "" : ` It has ${quote(near)}.`;
      return { path, problem: `lacks ${quote(key)}, which is required.${hint}` };
    });
    const others = given.keys.flatMap((key): Misfit[] => {
      const [value, allowed] = [given.property(key), wanted.property(key)];
      if (value.some(isAbsent) && allowed.some(isAbsent)) return [];
      if (!allowed.every(isAbsent)) return ofShapes(value, allowed, [...path, key]);
      const problem = `is not allowed.${didYouMean(key, wanted.keys)}`;
      return wanted.sealed && nearMiss(key, lacking) === undefined
        ? [{ path: [...path, key], problem }]
        : [];
    });
    return [...lacks, ...others];
  }

  function ofLists(given: List, wanted: List, path: Path): Misfit[] {
    const { min, max } = wanted.length;
    if (given.length.min > max)
      return [{ path, problem: `may hold ${plural(max, "item")} at most.` }];
    if (given.length.max < min)
      return [{ path, problem: `must hold ${plural(min, "item")} at least.` }];
    return given.length.max === 0 ? [] : ofShapes(given.item(), wanted.item(), [...path, 0]);
  }

  function ofForms(given: Form, wanted: Form, path: Path): Misfit[] {
    if (given.kind === "object") return ofFields(given, wanted as Fields, path);
    if (given.kind === "array") return ofLists(given, wanted as List, path);
    if (!isScalar(given) || !isScalar(wanted) || !given.values || !wanted.values) return [];
    if (given.values.some((value) => wanted.values?.includes(value))) return [];
    const [is, must] = [given.values, wanted.values].map((values) => listOf(values.map(quote)));
    const hint = didYouMean(String(given.values[0]), wanted.values.map(String));
    return [{ path, problem: `must be ${must}, but is ${is}.${hint}` }];
  }

  function ofShapes(given: Shape, wanted: Shape, path: Path): Misfit[] {
    const isUnknown = [...given, ...wanted].some(
      ({ kind }) => kind === "unknown" || kind === "presumed",
    );
    const isTooDeep = ++comparisons > MOST_COMPARISONS || path.length > MOST_LEVELS;
    if (isUnknown || isTooDeep || given.every(isAbsent) || wanted.length === 0) return [];
    const tries = given
      .filter((form) => !isAbsent(form))
      .flatMap((form) =>
        wanted.filter(({ kind }) => kind === form.kind).map((other) => ofForms(form, other, path)),
      );
    if (tries.length > 0)
      return tries.reduce((best, next) => (next.length < best.length ? next : best));
    return [{ path, problem: `must be ${describeShape(wanted)}, but is ${describeShape(given)}.` }];
  }

  return ofShapes(whole, schema, []);
}

/** `site` is where the value is written. If that is a template, each misfit is placed within it. */
export function checkFit(
  given: Shape,
  wanted: Shape,
  { subject, severity = "error" }: { subject: string; severity?: "error" | "warning" },
  site: Site,
  { report }: Flow,
): void {
  for (const { path, problem } of findMisfits(given, wanted)) {
    const part = path.length > 0 ? quote(path.join(".")) : "it";
    const message = `${subject} cannot fit its schema: ${part} ${problem}`;
    report[severity]("schema-mismatch", message, inside(site, ...path));
  }
}
