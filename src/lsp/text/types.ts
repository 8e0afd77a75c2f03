// A shape in TypeScript's notation, for a tooltip.
import { type Form, isAbsent, type Shape } from "../../check/shape.js";

const MOST_MEMBERS = 12;

export const isIdentifier = (name: string): boolean =>
  /^[\p{L}_$][\p{L}\p{M}\p{N}_$]*$/u.test(name);

const capped = (parts: string[]): string[] =>
  parts.length > MOST_MEMBERS ? [...parts.slice(0, MOST_MEMBERS), "…"] : parts;

function alternatives(form: Form, depth: number): string[] {
  switch (form.kind) {
    case "unknown":
    case "presumed":
      return ["unknown"];
    case "missing":
      return ["undefined"];
    case "null":
      return ["null"];
    case "array": {
      const item = depth > 0 ? printType(form.item(), depth - 0.5) : "unknown";
      return [item.includes(" | ") && !item.startsWith("{") ? `(${item})[]` : `${item}[]`];
    }
    case "object": {
      if (depth < 1 || form.keys.length === 0) return ["object"];
      const members = form.keys.slice(0, MOST_MEMBERS + 1).map((key) => {
        const shape = form.property(key);
        const type = printType(
          shape.filter((other) => !isAbsent(other)),
          depth - 1,
        );
        return `${isIdentifier(key) ? key : JSON.stringify(key)}${shape.some(isAbsent) ? "?" : ""}: ${type}`;
      });
      return [`{ ${capped(members).join("; ")} }`];
    }
    default:
      return form.values && !form.incidental
        ? form.values.map((value) => JSON.stringify(value))
        : [form.kind];
  }
}

/** `depth` is how many levels of objects are spelled out. A list counts as half a level. */
export function printType(shape: Shape, depth = 2.5): string {
  const all = [...new Set(shape.flatMap((form) => alternatives(form, depth)))];
  return all.length === 0 || all.includes("unknown") ? "unknown" : capped(all).join(" | ");
}
