// Names and values as people and spreadsheets write them.
import type { Json } from "../base/json.js";
import { parseExactJson, wouldBeRounded } from "../base/numbers.js";

/** Something wrong with one row. Whoever reads the row adds its place. */
export class BadRow extends Error {}

/** The same for `requiredTopics`, `Required Topics` and `required_topics`. */
export function fold(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/(?<=\p{L})[\s_-]+|\s+|\u200b/gu, "");
}

/** The name that `written` is, or else the only one that it is another spelling of. */
export function matchName(written: string, names: readonly string[]): string | undefined {
  if (names.includes(written)) return written;
  const trimmed = written.trim();
  if (names.includes(trimmed)) return trimmed;
  const folded = fold(written);
  const matches = names.filter((name) => fold(name) === folded);
  return matches.length === 1 ? matches[0] : undefined;
}

export function readBoolean(written: string): boolean | undefined {
  if (/^\s*(true|yes|y|1(\.0+)?)\s*$/i.test(written)) return true;
  return /^\s*(false|no|n|0(\.0+)?)\s*$/i.test(written) ? false : undefined;
}

/** Such as `1,234.5` or `1 234`: the separator of thousands is never also that of decimals. */
const GROUPED = /^[-+]?[1-9]\d{0,2}([,. '])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?$/;

/** Takes a decimal comma and grouped thousands, except in `1,234`, which could be either. */
export function readNumber(written: string): number | undefined {
  let text = written.normalize("NFKC").trim();
  if (/^[-+]?[1-9]\d{0,2},\d{3}$/.test(text)) return undefined;
  const separator = GROUPED.exec(text)?.[1];
  if (separator && Number.isNaN(Number(text))) text = text.replaceAll(separator, "");
  if (!/^[-+]?(\d+[.,]?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text)) return undefined;
  const number = Number(text.replace(",", "."));
  return Number.isFinite(number) && !wouldBeRounded(text.replace(",", ".")) ? number : undefined;
}

/** The list or object that a cell holds as JSON. */
export function readStructure(written: string): Json | undefined {
  try {
    return /^\s*[[{]/.test(written) ? parseExactJson(written) : undefined;
  } catch {
    return undefined;
  }
}

/** A flat list as Python prints it, and so as pandas exports it: `['refund']`, `[True, False]`, `[1 0]`. */
export function readPythonList(written: string): string[] | undefined {
  const inside = /^\s*\[([^[\]{}]*)\]\s*$/.exec(written)?.[1];
  return inside
    ?.match(/'[^']*'|"[^"]*"|[^\s,]+/g)
    ?.map((item) => item.replace(/^(['"])(.*)\1$/s, "$2"));
}
