// A parsed YAML document to JSON, refusing YAML that silently means something else.
import { type Document, isAlias, isMap, isScalar, isSeq, type Node, type YAMLMap } from "yaml";
import type { Diagnostic } from "../../base/diagnostic.js";
import { type Json, type JsonObject, setOwn } from "../../base/json.js";
import { LIMITS } from "../../base/limits.js";
import { wouldBeRounded } from "../../base/numbers.js";
import { quote } from "../../base/wording.js";

type Report = (
  severity: Diagnostic["severity"],
  code: string,
  message: string,
  extent: [start: number, end: number],
) => void;

const CORE_TAG = /^tag:yaml\.org,2002:(str|int|float|bool|null|map|seq)$/;

/** Generated schemas bound a 64-bit integer by its largest value, which loses nothing by rounding. */
const BOUND = /^(minimum|maximum|exclusiveMinimum|exclusiveMaximum)$/;

class TooLarge extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

function isLongNumber(node: unknown): node is { value: number } {
  const isPlain = isScalar(node) && !node.anchor && Number.isFinite(node.value);
  return isPlain && Math.abs(node.value as number) > Number.MAX_SAFE_INTEGER;
}

export function start(node: Node): number {
  return node.range?.[0] ?? 0;
}

/** `aliases` maps each alias to the node that it stands for. */
export function readYamlValue(
  document: Document,
  text: string,
  report: Report,
): { value: Json; aliases: Map<Node, Node> } {
  const anchors = new Map<string, Node>();
  const aliases = new Map<Node, Node>();
  let count = 0;
  let characters = 0;

  function quoteThis(meaning: string, from: number, to: number | undefined): null {
    const written = text.slice(from, to).trim();
    const message = `YAML reads this as ${meaning}; quote this: ${quote(written)}`;
    report("error", "quote-this", message, [from, from + written.length]);
    return null;
  }

  function readScalar(node: Node & { value: unknown; type?: string; source?: string }): Json {
    const { value, source = "" } = node;
    if (
      typeof value === "number" &&
      wouldBeRounded(/^0[xo]/.test(source) ? String(BigInt(source)) : source)
    ) {
      const message = `${source} has too many digits for a number, so it is read as text. To say so, quote this.`;
      report("warning", "quote-this", message, [start(node), start(node) + source.length]);
      return source;
    }
    if (typeof value === "number" && !Number.isFinite(value)) {
      return quoteThis("a number that JSON cannot hold", start(node), node.range?.[1]);
    }
    if (typeof value === "string") {
      characters += value.length;
      const end = node.range?.[1] ?? 0;
      if (node.type === "PLAIN" && /^ #[^\s#]/.test(text.slice(end, end + 3))) {
        const message =
          'YAML drops everything from " #" as a comment. If it is part of the text, quote this.';
        const lineEnd = text.indexOf("\n", end);
        report("warning", "quote-this", message, [end + 1, lineEnd < 0 ? text.length : lineEnd]);
      }
    }
    return value as Json;
  }

  function readMap(node: YAMLMap, depth: number, expanding: boolean): Json {
    if (node.flow && node.items.length === 1 && node.items[0]?.value === null) {
      return quoteThis("a mapping, not a placeholder", start(node), node.range?.[1]);
    }
    const object: JsonObject = {};
    for (const pair of node.items) {
      const key = pair.key as Node | null;
      const extent: [number, number] = [start(key ?? node), (key ?? node).range?.[1] ?? 0];
      const name = keyName(key);
      if (name === undefined) {
        report("error", "syntax", "A key must be text.", extent);
      } else if (node.flow && pair.value === null) {
        const message = `YAML reads ${quote(name)} as a key with no value. If it is part of the text before the comma, quote this.`;
        report("error", "quote-this", message, extent);
      } else if (Object.hasOwn(object, name)) {
        report("error", "duplicate-key", `${quote(name)} is given twice.`, extent);
      } else if (name === "<<" && isScalar(key) && key.type === "PLAIN") {
        report("error", "syntax", 'YAML 1.2 has no "<<" merge key. Write the keys out.', extent);
      } else if (BOUND.test(name) && isLongNumber(pair.value)) {
        object[name] = pair.value.value;
      } else {
        setOwn(object, name, read(pair.value as Node | null, depth + 1, expanding));
      }
    }
    return object;
  }

  function read(node: Node | null, depth: number, expanding: boolean): Json {
    if (!node) return null;
    if (depth > LIMITS.nesting) {
      throw new TooLarge(`Nested deeper than ${LIMITS.nesting} levels.`, start(node));
    }
    if (++count > LIMITS.documentValues || characters > LIMITS.textLength) {
      const limit = `${LIMITS.documentValues} values or ${LIMITS.textLength} characters`;
      throw new TooLarge(
        `With its aliases expanded, the document holds more than ${limit}.`,
        start(node),
      );
    }
    if (isAlias(node)) {
      const target = aliases.get(node) ?? anchors.get(node.source);
      if (!target)
        return quoteThis(
          `an alias, but "&${node.source}" is not set`,
          start(node),
          node.range?.[1],
        );
      aliases.set(node, target);
      return read(target, depth, true);
    }
    if (node.anchor && !expanding) anchors.set(node.anchor, node);
    if (node.tag && !CORE_TAG.test(node.tag)) {
      const from = text.lastIndexOf(node.tag, start(node));
      return quoteThis(
        "a tag",
        from < 0 ? start(node) : from,
        from + (text.slice(from).split("\n", 1)[0]?.length ?? 0),
      );
    }
    if (isSeq(node))
      return node.items.map((item) => read(item as Node | null, depth + 1, expanding));
    if (isMap(node)) return readMap(node, depth, expanding);
    return readScalar(node);
  }

  try {
    return { value: read(document.contents, 0, false), aliases };
  } catch (error) {
    if (!(error instanceof TooLarge)) throw error;
    report("error", "too-large", error.message, [error.offset, error.offset + 1]);
    return { value: null, aliases };
  }
}

/** A key as it was written, so that `1.0`, `null` and `007` are names like any other. */
export function keyName(key: unknown): string | undefined {
  return isScalar(key) ? (key.source ?? String(key.value)) : undefined;
}
