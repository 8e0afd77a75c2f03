// Makes values that fit a schema, and varies those that already do.

import RandExp from "randexp";
import {
  getOwn,
  isObject,
  type Json,
  type JsonObject,
  type JsonSchema,
  listed,
  setOwn,
} from "../../base/json.js";
import { modernised } from "../../schema/dialects.js";
import { isFileSchema } from "../../schema/file.js";
import { dereference } from "../../schema/references.js";
import { validatorOf } from "../../schema/validation.js";
import { type Chooser, LONGEST } from "./chooser.js";
import { guessSchema } from "./guesses.js";
import { madeUpFile } from "./made-up-file.js";

const FORMATS: Record<string, string[]> = {
  date: ["2025-03-01", "2024-02-29", "1999-12-31"],
  time: ["10:30:00Z", "23:59:59+09:00"],
  "date-time": ["2025-03-01T10:30:00Z", "2024-02-29T23:59:59+09:00"],
  duration: ["PT1H", "P2D"],
  email: ["a@example.com", "First.Last+tag@mail.example.org"],
  hostname: ["example.com", "localhost"],
  ipv4: ["192.0.2.1"],
  ipv6: ["2001:db8::1"],
  uri: ["https://example.com/a?b=c", "https://example.org", "mailto:a@example.com"],
  url: ["https://example.com/a?b=c", "https://example.org"],
  uuid: ["00000000-0000-4000-8000-000000000001", "00000000-0000-4000-8000-000000000002"],
  "json-pointer": ["/a/0"],
  byte: ["YQ=="],
};

/** The type that a keyword implies, where a schema names none. */
const IMPLIED = {
  object: ["properties", "required", "additionalProperties"],
  array: ["items", "prefixItems", "minItems", "maxItems"],
  string: ["pattern", "format", "minLength", "maxLength"],
  number: ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
};

/** Past these a value is kept as small as its schema allows, which ends recursive schemas. */
const ROOMY = { depth: 6, values: 2000 };
const MOST = { depth: 40, values: 20_000, attempts: 40 };

class TooLarge extends Error {}

const numberIn = (value: Json | undefined, otherwise: number): number =>
  typeof value === "number" ? value : otherwise;
const propertiesOf = ({ properties }: JsonObject): JsonObject =>
  isObject(properties) ? properties : {};
const itemSchema = (schema: JsonObject, index: number): Json | undefined =>
  listed(schema.prefixItems)[index] ?? schema.items;

/** Roughly both. Whatever this gets wrong, validation refuses. */
function intersect(a: JsonObject, b: JsonObject): JsonObject {
  const both = { ...a, ...b };
  if (a.required && b.required) both.required = [...listed(a.required), ...listed(b.required)];
  if (!a.properties || !b.properties) return both;
  const properties = { ...propertiesOf(a) };
  for (const [key, schema] of Object.entries(propertiesOf(b))) {
    const earlier = getOwn(properties, key);
    setOwn(properties, key, earlier === undefined ? schema : { allOf: [earlier, schema] });
  }
  return { ...both, properties };
}

/** One attempt at a value. It reads the common keywords, and leaves the others to chance. */
class Maker {
  #count = 0;

  constructor(
    private readonly root: JsonSchema,
    private readonly chooser: Chooser,
  ) {}

  make(written: Json | undefined, name: string, depth: number): Json {
    if (++this.#count > MOST.values || depth > MOST.depth) throw new TooLarge();
    const { chooser } = this;
    const schema = this.#flatten(written, depth);
    if (schema.const !== undefined) return schema.const;
    if (isFileSchema(schema)) {
      const narrow = (field: string): Json =>
        this.make(propertiesOf(schema)[field], field, depth + 1);
      return madeUpFile(schema, chooser.random, narrow);
    }
    if (listed(schema.enum).length > 0) return chooser.random.pick(listed(schema.enum));
    const implied = Object.entries(IMPLIED).flatMap(([type, keywords]) =>
      keywords.some((keyword) => keyword in schema) ? [type] : [],
    );
    const types = [schema.type ?? implied].flat();
    switch (types.length > 0 ? chooser.random.pick(types) : "any") {
      case "null":
        return null;
      case "boolean":
        return chooser.boolean();
      case "string":
        return this.#text(schema, name);
      case "integer":
        return this.#number(schema, name, true);
      case "number":
        return this.#number(schema, name, false);
      case "array":
        return this.#list(schema, name, depth);
      case "object":
        return this.#object(schema, name, depth);
      default:
        return this.make(this.#anything(name, depth), name, depth + 1);
    }
  }

  /** The value with one part made anew, added or taken away. */
  vary(written: Json | undefined, value: Json, name: string, depth: number): Json {
    const { random } = this.chooser;
    const schema = this.#flatten(written, depth);
    if (isFileSchema(schema)) return this.make(written, name, depth);
    if (Array.isArray(value) && value.length > 0 && random.chance(0.9)) {
      const index = random.integer(0, value.length - 1);
      const item = value[index] as Json;
      if (random.chance(0.15)) return value.toSpliced(index, 1);
      if (random.chance(0.7)) {
        return value.with(index, this.vary(itemSchema(schema, index), item, name, depth + 1));
      }
      const made = () => this.make(itemSchema(schema, value.length), name, depth + 1);
      return [...value, random.chance(0.3) ? item : made()];
    }
    const keys = isObject(value) ? Object.keys({ ...propertiesOf(schema), ...value }) : [];
    if (!isObject(value) || keys.length === 0 || random.chance(0.05)) {
      return typeof value === "boolean" && schema.type === "boolean"
        ? !value
        : this.make(written, name, depth);
    }
    const key = random.pick(keys);
    const [inner, present] = [getOwn(propertiesOf(schema), key), getOwn(value, key)];
    const varied = { ...value };
    if (present === undefined) setOwn(varied, key, this.make(inner, key, depth + 1));
    else if (!listed(schema.required).includes(key) && random.chance(0.3)) delete varied[key];
    else setOwn(varied, key, this.vary(inner, present, key, depth + 1));
    return varied;
  }

  /** The schema with its references followed, and one alternative taken from each choice. */
  #flatten(written: Json | undefined, depth: number): JsonObject {
    if (depth > MOST.depth) throw new TooLarge();
    const { random } = this.chooser;
    const { allOf, anyOf, oneOf, ...own } = dereference(written, this.root);
    const chosen = [anyOf, oneOf].flatMap((list) =>
      listed(list).length > 0 ? [random.pick(listed(list))] : [],
    );
    const conditional = !own.if ? [] : random.chance(0.5) ? [own.if, own.then] : [own.else];
    return [...listed(allOf), ...chosen, ...conditional]
      .map((part) => this.#flatten(part, depth + 1))
      .reduce(intersect, own);
  }

  #isRoomy(depth: number): boolean {
    return depth < ROOMY.depth && this.#count < ROOMY.values;
  }

  /** Where any value fits, mostly one of the kind that the workflow seems to expect. */
  #anything(name: string, depth: number): JsonObject {
    const { random, vocabulary } = this.chooser;
    if (!this.#isRoomy(depth)) return { type: "string" };
    return random.chance(0.85)
      ? guessSchema(name, vocabulary)
      : { type: ["null", "boolean", "string", "number", "array", "object"], items: false };
  }

  #text(schema: JsonObject, name: string): string {
    const { chooser } = this;
    const least = numberIn(schema.minLength, 0);
    if (least > LONGEST.text) throw new TooLarge();
    const samples = getOwn(FORMATS, String(schema.format));
    if (samples) return chooser.random.pick(samples);
    const text = chooser.text(name, least, numberIn(schema.maxLength, Number.POSITIVE_INFINITY));
    const { pattern } = schema;
    if (typeof pattern !== "string" || fits({ pattern }, text)) return text;
    const examples = listed(schema.examples).filter((example) => typeof example === "string");
    if (examples.length > 0 && chooser.random.chance(0.5)) return chooser.random.pick(examples);
    return matching(pattern, least, chooser) ?? text;
  }

  #number(schema: JsonObject, name: string, isInteger: boolean): number {
    const above = numberIn(schema.exclusiveMinimum, Number.NEGATIVE_INFINITY);
    const below = numberIn(schema.exclusiveMaximum, Number.POSITIVE_INFINITY);
    const [least, most] = [numberIn(schema.minimum, above), numberIn(schema.maximum, below)];
    const isInside = (number: number): boolean =>
      number >= least && number <= most && number > above && number < below;
    const fitting = (number: number) => isInside(number) && (!isInteger || number % 1 === 0);
    const number = this.chooser.number(name, [least, most].filter(Number.isFinite), fitting) ?? 0;
    const step = numberIn(schema.multipleOf, 0);
    if (step === 0) return number;
    const multiples = [Math.round, Math.floor, Math.ceil].map((round) =>
      Number((round(number / step) * step).toPrecision(15)),
    );
    return multiples.find(fitting) ?? number;
  }

  #list(schema: JsonObject, name: string, depth: number): Json[] {
    const fixed = listed(schema.prefixItems).length;
    const least = numberIn(schema.minItems, 0);
    const most = schema.items === false ? fixed : numberIn(schema.maxItems, Infinity);
    if (least > MOST.values) throw new TooLarge();
    const length = this.#isRoomy(depth) ? this.chooser.listLength(least, most) : least;
    const items: Json[] = [];
    for (let index = 0; index < length; index++) {
      const isSought = schema.contains !== undefined && index === length - 1;
      const inner = isSought ? { allOf: [schema.items ?? {}, schema.contains] } : undefined;
      items.push(this.make((inner as Json) ?? itemSchema(schema, index), name, depth + 1));
    }
    if (!schema.uniqueItems) return items;
    // Texts that were chosen to match would otherwise seldom be distinct.
    return items.map((item, index) =>
      typeof item === "string" && items.indexOf(item) < index ? `${item}${index}` : item,
    );
  }

  #object(schema: JsonObject, name: string, depth: number): JsonObject {
    const { random, leanings, vocabulary } = this.chooser;
    const required = listed(schema.required).map(String);
    const properties = propertiesOf(schema);
    const isOpen = !schema.properties && schema.additionalProperties !== false;
    const unlisted = isOpen ? [...vocabulary.useOf(name).members, "alpha", "beta"] : [];
    const object: JsonObject = {};
    for (const key of new Set([...Object.keys(properties), ...required, ...unlisted])) {
      const inner = getOwn(properties, key) ?? schema.additionalProperties;
      const isWanted = this.#isRoomy(depth) && inner !== false && !random.chance(leanings.absent);
      if (isWanted || required.includes(key)) setOwn(object, key, this.make(inner, key, depth + 1));
    }
    return object;
  }
}

function matching(pattern: string, least: number, { random }: Chooser): string | undefined {
  try {
    const generator = new RandExp(pattern);
    generator.max = Math.max(least, 4);
    generator.randInt = (from, to) => random.integer(from, Math.min(to, from + LONGEST.list));
    return generator.gen();
  } catch {
    // It does not know all of JavaScript's syntax.
    return undefined;
  }
}

export const fits = (schema: JsonSchema, value: Json): boolean =>
  validatorOf(schema)(value).length === 0;

const readings = new WeakMap<JsonObject, JsonObject>();

function readingOf(schema: JsonSchema): JsonSchema {
  if (!isObject(schema)) return schema;
  const reading = readings.get(schema) ?? modernised(schema);
  readings.set(schema, reading);
  return reading;
}

function firstThatFits(schema: JsonSchema, attempt: () => Json): Json | undefined {
  let tooLarge = 0;
  for (let count = 0; count < MOST.attempts && tooLarge < 3; count++) {
    try {
      const value = attempt();
      if (fits(schema, value)) return value;
    } catch (error) {
      if (!(error instanceof TooLarge)) throw error;
      tooLarge++;
    }
  }
  return undefined;
}

/** `name` is the key that the value will have. Undefined if no fitting value was found. */
export function makeValue(schema: JsonSchema, name: string, chooser: Chooser): Json | undefined {
  const root = readingOf(schema);
  return firstThatFits(schema, () => new Maker(root, chooser).make(root, name, 0));
}

export function varyValue(schema: JsonSchema, value: Json, name: string, chooser: Chooser): Json {
  const root = readingOf(schema);
  const varied = firstThatFits(schema, () => new Maker(root, chooser).vary(root, value, name, 0));
  return varied === undefined ? value : varied;
}
