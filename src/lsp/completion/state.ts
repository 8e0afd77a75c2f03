// Paths into the state, and the values of an enum that one is compared with.
import { CompletionItemKind } from "vscode-languageserver";
import { isAbsent, keysOf, type Shape, shapeAt, valuesOf } from "../../check/shape.js";
import { type StateTypes, typeOfPath } from "../../check/state-at.js";
import type { Syntax } from "../../language/kinds.js";
import { splitPath } from "../../language/state-paths.js";
import { isVariable } from "../names/edits.js";
import { isIdentifier, printType } from "../text/types.js";
import type { Cursor } from "./cursor.js";
import { NOTHING, type Suggestion, type Suggestions } from "./suggestion.js";

const WORD = String.raw`[\p{L}\p{M}\p{N}_$]`;
const DOTTED = `(?:${WORD}|[.-])*`;
/** `a.b?.[0]["c"]` */
const CHAIN = String.raw`${WORD}+(?:\??\.${WORD}+|(?:\?\.)?\[(?:\d+|["'][^"']*["'])\])*`;
const IN_BRACES = new RegExp(String.raw`(?<!\\)\{(${DOTTED})$`, "u");
const BARE = new RegExp(`^(${DOTTED})$`, "u");
const MEMBER = new RegExp(String.raw`(?<!${WORD}|[.'"\]])(?:(${CHAIN})(\??\.))?(${WORD}*)$`, "u");
const COMPARISON = new RegExp(
  String.raw`(?<!${WORD}|\.)(${CHAIN})\s*[=!]==?\s*(["']?)([^"'\s()&|]*)$`,
  "u",
);
/** A pattern is only ever looked for this near to the cursor. */
const REACH = 500;

function membersOf(state: StateTypes, path: string[]): Suggestion[] {
  const entry = (label: string, shape: Shape, kind: CompletionItemKind): Suggestion[] =>
    shape.length > 0 && shape.every(isAbsent) ? [] : [{ label, kind, detail: printType(shape, 1) }];
  // What was written last is the likeliest to be read next.
  if (path.length === 0)
    return [...state]
      .reverse()
      .flatMap(([key, shape]) => entry(key, shape, CompletionItemKind.Variable));
  const owner = typeOfPath(state, path);
  const hasLength = owner.some(({ kind }) => kind === "array" || kind === "string");
  return [...keysOf(owner), ...(hasLength ? ["length"] : [])].flatMap((key) =>
    entry(key, shapeAt(owner, [key]), CompletionItemKind.Field),
  );
}

function stepsOf(chain: string): string[] {
  return [...chain.matchAll(new RegExp(`["']([^"']*)["']|${WORD}+`, "gu"))].map(
    ([word, quoted]) => quoted ?? word,
  );
}

/** The state path that a chain of JavaScript names, if it starts at the state. */
function pathInCode(code: string, [first = "", ...rest]: string[]): string[] | undefined {
  const [, parameter, pattern] =
    /^\s*(?:function\s*[\w$]*\s*)?\(?\s*(?:([\w$]+)|\{([^}]*)\})/.exec(code) ?? [];
  if (first === parameter) return rest;
  const patterns = [
    pattern,
    ...[...code.matchAll(/\{([^{}]*)\}\s*=\s*([\w$]+)\b(?![.[?])/g)].map(([, names, source]) =>
      source === parameter ? names : "",
    ),
  ];
  const bound = patterns
    .flatMap((names) => names?.split(",") ?? [])
    .map((part) =>
      part
        .replace(/=.*/s, "")
        .split(":")
        .map((name) => name.trim()),
    );
  const key = bound.find((names) => names.at(-1) === first)?.[0];
  return key === undefined ? undefined : [key, ...rest];
}

function inScript(
  { before, style }: Cursor,
  isCode: boolean,
  state: () => StateTypes,
): Suggestions {
  const near = before.slice(-REACH);
  const literal = (text: string) => (style === "QUOTE_DOUBLE" ? `'${text}'` : `"${text}"`);
  const pathOf = (chain: string) => {
    const steps = stepsOf(chain);
    return isCode ? pathInCode(before, steps) : steps[0] === "$" ? steps.slice(1) : steps;
  };
  const [, compared, quote, start = ""] = COMPARISON.exec(near) ?? [];
  const comparedPath = compared === undefined ? undefined : pathOf(compared);
  const values = comparedPath && valuesOf(typeOfPath(state(), comparedPath));
  if (values) {
    const items = values.map((value) => ({
      label: String(value),
      kind: CompletionItemKind.EnumMember,
      insert: quote || typeof value !== "string" ? String(value) : literal(value),
    }));
    return { typed: start, items };
  }
  const match = MEMBER.exec(near);
  if (!match || quote) return NOTHING;
  const [, chain, dot, typed = ""] = match;
  const isInPattern = /^\s*(function\s*[\w$]*\s*)?\(\s*\{[^}]*$/.test(before);
  const path = chain !== undefined ? pathOf(chain) : !isCode || isInPattern ? [] : undefined;
  const items = (path ? membersOf(state(), path) : []).map((item): Suggestion => {
    const bracketed = `[${literal(item.label)}]`;
    if (chain === undefined)
      return isCode || isVariable(item.label) ? item : { ...item, insert: `$${bracketed}` };
    return isIdentifier(item.label)
      ? item
      : { ...item, insert: bracketed, reachesBack: dot === "." ? 1 : 0 };
  });
  return { typed, items };
}

/** `depth` is how far the cursor is inside the field: 1 for an item of its list. */
export function completeState(
  cursor: Cursor,
  { syntax, depth }: { syntax: Syntax; depth: number },
  state: () => StateTypes,
): Suggestions {
  if (syntax === "condition" || syntax === "code") {
    return depth === 0 && !cursor.isKey ? inScript(cursor, syntax === "code", state) : NOTHING;
  }
  const isListed =
    depth === 1 &&
    typeof cursor.path.at(-1) === "number" &&
    (syntax === "projection" || syntax === "path");
  const near = cursor.before.slice(-REACH);
  const isBare = cursor.isKey ? cursor.isInBraces : isListed;
  const written = (IN_BRACES.exec(near) ?? (isBare ? BARE.exec(near) : null))?.[1];
  if (written === undefined) return NOTHING;
  const steps = splitPath(written);
  return {
    typed: written.split(".").at(-1) as string,
    items: membersOf(state(), steps.slice(0, -1)),
  };
}
