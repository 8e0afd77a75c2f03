// Pieces of the conditions and code that the conversion writes. Authors' text enters only as JSON.
import { ParseError, parseCondition } from "../../language/condition-syntax.js";

export const literal = (value: unknown): string => JSON.stringify(value);

const isIdentifier = (step: string) => /^[A-Za-z_][\w$]*$/.test(step);
const index = (step: string) => `[${/^(0|[1-9]\d{0,8})$/.test(step) ? step : literal(step)}]`;
const optionalStep = (step: string) => `?.${isIdentifier(step) ? step : index(step)}`;

/** Words such as `class`, `true` and `undefined` look like keys and are not. */
function readsAsKey(word: string): boolean {
  try {
    return isIdentifier(word) && parseCondition(word).kind === "key";
  } catch (error) {
    if (error instanceof ParseError) return false;
    throw error;
  }
}

/** Reads a path in a condition. Gives undefined wherever the path runs out. */
export function inCondition([key = "", ...steps]: readonly string[]): string {
  return (readsAsKey(key) ? key : `$[${literal(key)}]`) + steps.map(optionalStep).join("");
}

/** Reads a key in code whose parameter is `s`. */
export function keyInCode(key: string): string {
  return isIdentifier(key) ? `s.${key}` : `s${index(key)}`;
}

/** As `inCondition`, in code whose parameter is `s`. */
export function inCode(path: readonly string[]): string {
  const [key = "", ...steps] = path;
  const isInherited = (step: string, owners: unknown[]) =>
    step !== "length" && owners.some((owner) => step in Object(owner));
  if (!isInherited(key, [{}]) && !steps.some((step) => isInherited(step, [[], "", 0]))) {
    return keyInCode(key) + steps.map(optionalStep).join("");
  }
  return `${literal(path)}.reduce((part, step) => Object.getOwnPropertyDescriptor(Object(part), step)?.value, s)`;
}

/** A function of the state, from the statements of its body. */
export function stateFunction(...lines: string[]): string {
  return `s => {\n${lines.map((line) => `  ${line}\n`).join("")}}`;
}
