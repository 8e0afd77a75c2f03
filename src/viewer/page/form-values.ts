// Between what a form holds and the value of its answer. The run validates the value.
import { messageOf } from "../../base/errors.js";
import { getOwn, isObject, type Json, type JsonObject, sameJson, setOwn } from "../../base/json.js";
import { parseExactJson, wouldBeRounded } from "../../base/numbers.js";
import type { Field } from "./fields.js";

/**
 * What each input holds. Inputs are named by position (`answer.0.2`), so any key will do. A choice
 * holds the indexes of its options, and a list the ids of its items.
 */
export type FormValues = Record<string, string[]>;

export function readJson(title: string, written: string): Json {
  try {
    return parseExactJson(written);
  } catch (error) {
    throw new Error(`${title || "An item"} is not JSON (${messageOf(error)}). Text needs quotes.`);
  }
}

const isFilled = (name: string, form: FormValues): boolean =>
  Object.entries(form).some(
    ([key, values]) => `${key}.`.startsWith(`${name}.`) && values.some((value) => value !== ""),
  );

/** Undefined is "left out". The titles of required texts that are blank are added to `blanks`. */
export function readField(
  field: Field,
  name: string,
  form: FormValues,
  blanks: string[] = [],
): Json | undefined {
  if ((!field.required || field.nullable) && !isFilled(name, form)) {
    return field.required ? null : undefined;
  }
  const given = form[name] ?? [];
  const [written = ""] = given;
  switch (field.type) {
    case "text":
      if (written.trim() === "") blanks.push(field.title || "An item");
      return written;
    case "number":
      if (written.trim() === "") return undefined;
      // What is no number goes as text, for the run to refuse by name.
      return wouldBeRounded(written) || !Number.isFinite(Number(written))
        ? written
        : Number(written);
    case "json":
    case "file":
      return written.trim() === "" ? undefined : readJson(field.title, written);
    case "one":
      return written === "" ? undefined : field.options[Number(written)];
    case "some":
      return given.map((index) => field.options[Number(index)] as Json);
    case "list":
      return given.map((id) => readField(field.item, `${name}.${id}`, form, blanks) ?? null);
    case "object": {
      const object: JsonObject = {};
      for (const [index, [key, member]] of field.members.entries()) {
        const value = readField(member, `${name}.${index}`, form, blanks);
        if (value !== undefined) setOwn(object, key, value);
      }
      return object;
    }
  }
}

function fill(field: Field, name: string, value: Json | undefined): FormValues {
  if (value === undefined || (value === null && field.nullable)) return {};
  const items = Array.isArray(value) ? value : [];
  switch (field.type) {
    case "text":
    case "number":
      return { [name]: [String(value)] };
    case "json":
    case "file":
      return { [name]: [JSON.stringify(value)] };
    case "one":
    case "some": {
      const indexes = (field.type === "one" ? [value] : items).map((item) =>
        field.options.findIndex((option) => sameJson(option, item)),
      );
      return { [name]: indexes.filter((index) => index >= 0).map(String) };
    }
    case "list":
      return Object.assign(
        { [name]: items.map((_, index) => String(index)) },
        ...items.map((item, index) => fill(field.item, `${name}.${index}`, item)),
      );
    case "object":
      return Object.assign(
        {},
        ...field.members.map(([key, member], index) =>
          fill(member, `${name}.${index}`, isObject(value) ? getOwn(value, key) : undefined),
        ),
      );
  }
}

/** The form that gives this value, or undefined if its fields cannot hold it. */
export function formFor(field: Field, name: string, value: Json): FormValues | undefined {
  const form = fill(field, name, value);
  const read = readField(field, name, form);
  return read !== undefined && sameJson(read, value) ? form : undefined;
}
