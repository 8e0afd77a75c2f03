import { Lexer } from "yaml";
import { LIMITS } from "../../base/limits.js";

/**
 * Why a text is too large to parse, if it is. The parser takes about a kilobyte for each value, so a
 * long text has its values counted first, by the marks that introduce them.
 */
export function tooLargeToParse(text: string, maxBytes: number): string | undefined {
  if (text.length > maxBytes) {
    return `The document is larger than the limit of ${maxBytes / 1024 / 1024} MB.`;
  }
  if (text.length <= LIMITS.documentValues) return undefined;
  const open: string[] = [];
  let values = 0;
  for (const token of new Lexer().lex(text)) {
    if (token === "[" || token === "{") open.push(token);
    else if (token === "]" || token === "}") open.pop();
    else if (token === ":" || token === "-" || (token === "," && open.at(-1) === "[")) values++;
    if (open.length > LIMITS.nesting) return `Nested deeper than ${LIMITS.nesting} levels.`;
    if (values > LIMITS.documentValues) {
      return `The document holds more than ${LIMITS.documentValues} values.`;
    }
  }
  return undefined;
}
