// What is known about a value before the run: the forms that it may take.
import type { Json } from "../base/json.js";
import { listOf, typeName } from "../base/wording.js";

/** That a path or a condition (`subject`) has some value, or has not. Null stands for missing too. */
export interface Fact {
  subject: string;
  value: Json;
  holds: boolean;
}

export interface Range {
  min: number;
  max: number;
}

export interface Nothing {
  /** `presumed` is a key that no node has set, in a workflow whose input could hold anything. */
  kind: "null" | "missing" | "presumed";
  /** Completes "...because". */
  cause?: string;
  /** What is true whenever the value takes this form. A condition that says otherwise rules it out. */
  given?: Fact[];
  /** The value takes this form in the first round of a loop whose scope has this `optionalDepth`. */
  firstRoundDepth?: number;
}

interface Scalar {
  kind: "string" | "number" | "boolean";
  values?: Json[];
  /** The values are constants that happen to be written there, and no schema's promise. */
  incidental?: boolean;
}

// Members are looked up on demand, as schemas may be recursive.
export interface List {
  kind: "array";
  item(): Shape;
  length: Range;
}

export interface Fields {
  kind: "object";
  keys: string[];
  property(key: string): Shape;
  /** Its schema refuses other keys, which is more than not listing them. */
  sealed?: boolean;
}

export type Form = { kind: "unknown" } | Nothing | Scalar | List | Fields;

/** With no forms, there is never such a value. */
export type Shape = readonly Form[];

export const UNKNOWN: Shape = [{ kind: "unknown" }];
export const MISSING: Shape = [{ kind: "missing" }];
export const NULL: Shape = [{ kind: "null" }];
export const TEXT: Shape = [{ kind: "string" }];
export const NUMBER: Shape = [{ kind: "number" }];
export const BOOLEAN: Shape = [{ kind: "boolean" }];
export const ANY_LENGTH: Range = { min: 0, max: Number.POSITIVE_INFINITY };

export const isAbsent = (form: Form): form is Nothing =>
  form.kind === "missing" || form.kind === "presumed";
export const isNothing = (form: Form): form is Nothing => form.kind === "null" || isAbsent(form);
export const isScalar = (form: Form): form is Scalar =>
  form.kind === "string" || form.kind === "number" || form.kind === "boolean";

export function oneOf(values: Json[]): Shape {
  const scalars = (["string", "number", "boolean"] as const)
    .map((kind) => ({ kind, values: values.filter((value) => typeof value === kind) }))
    .filter((form) => form.values.length > 0);
  const hasContainer = values.some((value) => typeof value === "object" && value !== null);
  return hasContainer ? UNKNOWN : [...scalars, ...(values.includes(null) ? NULL : [])];
}

export function constant(value: string | number | boolean | null): Shape {
  return oneOf([value]).map((form) => (isScalar(form) ? { ...form, incidental: true } : form));
}

export function listShape(item: Shape, length = ANY_LENGTH): Shape {
  return [{ kind: "array", item: () => item, length }];
}

/** `rest` is what any other key gives. */
export function objectShape(
  properties: Record<string, Shape> | Map<string, Shape>,
  rest = MISSING,
): Shape {
  const known = properties instanceof Map ? properties : new Map(Object.entries(properties));
  return [{ kind: "object", keys: [...known.keys()], property: (key) => known.get(key) ?? rest }];
}

/** Keeps a key that many branches write from growing with their number. */
const MOST_FORMS = 32;

export function union(...shapes: Shape[]): Shape {
  // Not `flat`, which is many times slower.
  const forms = new Set<Form>();
  for (const shape of shapes) for (const form of shape) forms.add(form);
  if (forms.size <= MOST_FORMS) return [...forms];
  const merged = new Map<string, Form>();
  for (const form of forms) {
    if (isNothing(form)) merged.set(form.kind, { kind: form.kind, cause: form.cause });
    else if (isScalar(form)) merged.set(form.kind, { kind: form.kind });
    else merged.set("unknown", { kind: "unknown" });
  }
  return [...merged.values()];
}

export function mayBe(shape: Shape, kind: Form["kind"]): boolean {
  return shape.some((form) => [kind, "unknown", "presumed"].includes(form.kind));
}

/** Whether a value that is there is certainly of another kind. */
export function cannotBe(shape: Shape, kind: Form["kind"]): boolean {
  return !mayBe(shape, kind) && !shape.every(isAbsent);
}

/** One step into a value, as `member` takes it at run time. */
export function memberOf(form: Form, key: string): Shape {
  const isIndex = /^(0|[1-9]\d*)$/.test(key);
  switch (form.kind) {
    case "unknown":
    case "presumed":
      return UNKNOWN;
    case "object":
      return form.property(key);
    case "array":
      if (key === "length") return NUMBER;
      return isIndex ? form.item() : MISSING;
    case "string":
      if (key === "length") return NUMBER;
      return isIndex ? TEXT : MISSING;
    default:
      return MISSING;
  }
}

export function shapeAt(shape: Shape, path: readonly string[]): Shape {
  return path.reduce((owner, step) => union(...owner.map((form) => memberOf(form, step))), shape);
}

/** Whether an object may have keys that it does not list. No key is named "$", so that asks for any. */
export function isOpen(form: Form): boolean {
  return form.kind === "object" && !form.property("$").every(({ kind }) => kind === "missing");
}

/** Whether each form's kind is known, and all the keys of each object. */
export function isKnown(shape: Shape): boolean {
  return shape.every((form) => form.kind !== "unknown" && !isOpen(form));
}

export function itemOf(list: Shape): Shape {
  const items = union(...list.map((form) => (form.kind === "array" ? form.item() : [])));
  return items.length === 0 || mayBe(list, "unknown") ? UNKNOWN : items;
}

export function lengthOf(list: Shape): Range {
  const lengths = list.flatMap((form) => (form.kind === "array" ? [form.length] : []));
  if (lengths.length === 0 || mayBe(list, "unknown")) return ANY_LENGTH;
  return {
    min: Math.min(...lengths.map(({ min }) => min)),
    max: Math.max(...lengths.map(({ max }) => max)),
  };
}

export function keysOf(shape: Shape): string[] {
  return [...new Set(shape.flatMap((form) => (form.kind === "object" ? form.keys : [])))];
}

export function listsKey(shape: Shape, key: string): boolean {
  return shape.some((form) => form.kind === "object" && form.keys.includes(key));
}

/** Every value other than null that the shape allows, if they can be listed. */
export function valuesOf(shape: Shape): Json[] | undefined {
  const forms = shape.filter((form) => form.kind !== "null" && form.kind !== "missing");
  if (forms.length === 0 || !forms.every((form) => isScalar(form) && form.values)) return undefined;
  return [...new Set(forms.flatMap((form) => (form as Scalar).values ?? []))];
}

export const isIncidental = (shape: Shape): boolean =>
  shape.some((form) => isScalar(form) && form.incidental);

/** Such as "text or a list". */
export function describeShape(shape: Shape): string {
  const kinds = shape.filter((form) => !isAbsent(form)).map((form) => typeName(form.kind));
  return listOf([...new Set(kinds)]);
}
