// A shape as a TypeScript type, and the syntax that types of schemas share with it.
import { type Form, isOpen, type Shape } from "./shape.js";

export const ANY_OBJECT = "{ [key: string]: Json }";

/** Shapes may be recursive, and have no names to refer to. */
const MOST_LEVELS = 6;
const MOST_MEMBERS = 2_000;

const indent = (text: string) => text.replaceAll("\n", "\n  ");

export const propertyName = (name: string): string =>
  /^[A-Za-z_$][\w$]*$/.test(name) ? name : JSON.stringify(name);

export function block(members: string[]): string {
  return members.length === 0
    ? "{ [key: string]: never }"
    : `{${indent(`\n${members.join("\n")}`)}\n}`;
}

/** Text that stays one type inside another. */
export const grouped = (type: string): string => (/ [|&] /.test(type) ? `(${type})` : type);

export const unionOf = (types: string[]): string => [...new Set(types)].join(" | ") || "never";

export function typeOfShape(whole: Shape): string {
  let members = 0;

  function ofForm(form: Form, level: number): string {
    switch (form.kind) {
      case "string":
      case "number":
      case "boolean":
        // A constant that happens to be written there is no promise.
        return form.values && !form.incidental
          ? unionOf(form.values.map((value) => JSON.stringify(value)))
          : form.kind;
      case "array":
        return `${grouped(ofShape(form.item(), level + 1))}[]`;
      case "object": {
        members += form.keys.length;
        const fields = form.keys.map((key) => {
          const shape = form.property(key);
          const mark = shape.some(({ kind }) => kind === "missing") ? "?" : "";
          return `${propertyName(key)}${mark}: ${ofShape(shape, level + 1)};`;
        });
        if (!isOpen(form)) return block(fields);
        return fields.length === 0 ? ANY_OBJECT : `${block(fields)} & ${ANY_OBJECT}`;
      }
      default:
        return "null";
    }
  }

  function ofShape(shape: Shape, level: number): string {
    const isUnknown = shape.some(({ kind }) => kind === "unknown" || kind === "presumed");
    if (isUnknown || level > MOST_LEVELS || members > MOST_MEMBERS) return "Json";
    const forms = shape.filter(({ kind }) => kind !== "missing");
    return unionOf(forms.map((form) => ofForm(form, level)));
  }

  return ofShape(whole, 0);
}
