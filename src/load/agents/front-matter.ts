// The front matter of a Markdown agent. It is meant to be YAML, but the programs that these files
// are written for forgive a colon in a description, or one that runs on over unindented lines.
import { isMap, type Node, parseDocument } from "yaml";
import type { Diagnostic, Place } from "../../base/diagnostic.js";
import type { Json } from "../../base/json.js";
import { nearMiss, quote } from "../../base/wording.js";
import { textSource } from "../places.js";
import { keyName, start } from "../yaml/value.js";

export type Report = (
  severity: Diagnostic["severity"],
  code: string,
  message: string,
  place: Place,
) => void;

export interface Field {
  /** As it was written. */
  key: string;
  /** Every scalar is text, so `007` and `no` stay what they were. An empty value is "". */
  value: Json;
  /** Where `word` stands in the value; without one, where the key does. */
  locate(word?: string): Place;
}

const READ_KEYS = [
  "name",
  "description",
  "tools",
  "disallowedTools",
  "permission",
  "permissionMode",
  "model",
  "lifetime",
  "maxTurns",
  "maxSteps",
  "steps",
  "disable",
] as const;

/** Other programs' keys. They mean nothing here, but they end a description and are no slips. */
const IGNORED_KEYS = [
  ...["color", "skills", "hooks", "memory", "mcpServers", "background", "effort", "isolation"],
  ...["mode", "temperature", "top_p", "hidden", "prompt", "thinking"],
];

export type Fields = Partial<Record<(typeof READ_KEYS)[number], Field>>;

interface Entry {
  key: string;
  value: Json;
  offset: number;
}

const folded = (key: string): string => key.toLowerCase().replace(/[-_]/g, "");

function spelling<Key extends string>(key: string, keys: readonly Key[]): Key | undefined {
  return keys.find((known) => folded(known) === folded(key));
}

function yamlEntries(text: string): Entry[] | undefined {
  const document = parseDocument(text, { schema: "failsafe", logLevel: "error" });
  const { contents, errors, warnings } = document;
  if (errors.length > 0 || warnings.length > 0 || !isMap(contents)) return undefined;
  try {
    return contents.items.map(({ key, value }) => ({
      key: keyName(key) ?? "",
      value: value?.toJS(document) ?? "",
      offset: start(key as Node),
    }));
  } catch {
    // Text that starts with "*" is read as an alias of nothing.
    return undefined;
  }
}

/** "Steps:" is prose, but a limit on tools must not be missed in any spelling. */
function endsDescription(key: string): boolean {
  return [...READ_KEYS, ...IGNORED_KEYS].includes(key) || folded(key).endsWith("tools");
}

/** Cuts the text at its keys and reads each piece by itself: as YAML if it can, else as text. */
function looseEntries(text: string): Entry[] {
  const heads: { key: string; offset: number; valueOffset: number }[] = [];
  for (const { 0: head, 2: key = "", index } of text.matchAll(/^(["']?)([\w-]+)\1[ \t]*:/gm)) {
    const inDescription = folded(heads.at(-1)?.key ?? "") === "description";
    if (inDescription && !endsDescription(key)) continue;
    heads.push({ key, offset: index, valueOffset: index + head.length });
  }
  return heads.map(({ key, offset, valueOffset }, index) => {
    const written = text.slice(valueOffset, heads[index + 1]?.offset);
    const [entry, ...more] = yamlEntries(`key: ${written}`) ?? [];
    return { key, offset, value: entry && more.length === 0 ? entry.value : written.trim() };
  });
}

export function hasFrontMatter(text: string): boolean {
  return /^\s*---[ \t]*[\r\n]/.test(text);
}

/** The fields and the body of a text that `hasFrontMatter`; nothing if it is never closed. */
export function readFrontMatter(
  written: string,
  file: string,
  report: Report,
): { fields: Fields; body: string } | undefined {
  const source = textSource(written, file);
  const whole: string = source.value;
  const from = whole.indexOf("\n", whole.indexOf("---")) + 1;
  const placeAt = (offset: number): Place => source.locate([], { offset: from + offset });
  const rest = whole.slice(from);
  const closing = /^---[ \t]*$/m.exec(rest);
  if (!closing) {
    report("error", "syntax", 'The front matter never ends. Close it with "---".', placeAt(-1));
    return undefined;
  }

  const text = rest.slice(0, closing.index);
  const fields: Fields = {};
  for (const { key, value, offset } of yamlEntries(text) ?? looseEntries(text)) {
    const locate = (word?: string): Place =>
      placeAt(Math.max(offset, word ? findWord(text, word, offset + key.length) : 0));
    const name = spelling(key, READ_KEYS);
    const meant = nearMiss(key, READ_KEYS);
    if (name && fields[name]) {
      report("error", "duplicate-key", `${quote(key)} is given twice.`, locate());
    } else if (name) {
      fields[name] = { key, value, locate };
    } else if (meant && !spelling(key, IGNORED_KEYS)) {
      const message = `${quote(key)} is ignored. Did you mean ${quote(meant)}?`;
      report("warning", "unknown-key", message, locate());
    }
  }
  return { fields, body: rest.slice(closing.index + closing[0].length).trim() };
}

/** Like `indexOf`, but does not find `Bash` in `KillBash`. */
function findWord(text: string, word: string, from: number): number {
  let at = text.indexOf(word, from);
  while (at >= 0 && /\w/.test(text.charAt(at - 1) + text.charAt(at + word.length))) {
    at = text.indexOf(word, at + 1);
  }
  return at;
}
