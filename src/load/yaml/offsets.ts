// Finds where in the text a value, its key, or one of its characters was written.
import {
  type Document,
  isMap,
  isScalar,
  isSeq,
  type Node,
  type Pair,
  type Scalar,
  type YAMLMap,
} from "yaml";
import type { Within } from "../../base/diagnostic.js";
import type { Path } from "../../base/json.js";
import { keyName, start } from "./value.js";

const ESCAPE_LENGTHS: Record<string, number> = { x: 4, u: 6, U: 10 };
const isSpace = (character: string | undefined) =>
  character === " " || character === "\n" || character === "\t";

/** For each character of a string, its offset in the text, through quoting, folding and indents. */
function characterOffsets(node: Scalar<string>, text: string): number[] {
  const end = node.range?.[1] ?? text.length;
  let at = start(node);
  if (node.type?.startsWith("QUOTE")) at++;
  if (node.type?.startsWith("BLOCK")) at = text.indexOf("\n", at) + 1;
  const offsets: number[] = [];
  for (const character of node.value.split("")) {
    // White space is folded and indented freely, so only the other characters are lined up.
    if (!isSpace(character)) while (at < end && isSpace(text[at])) at++;
    offsets.push(Math.min(at, end));
    if (node.type === "QUOTE_DOUBLE" && text[at] === "\\")
      at += ESCAPE_LENGTHS[text[at + 1] ?? ""] ?? 2;
    else if (node.type === "QUOTE_SINGLE" && text[at] === "'") at += 2;
    else if (!isSpace(character) || isSpace(text[at])) at++;
  }
  return offsets;
}

export function createOffsetFinder(
  document: Document,
  text: string,
  aliases: ReadonlyMap<Node, Node>,
): (path: Path, within?: Within) => number {
  const pairs = new Map<YAMLMap, Map<string | undefined, Pair>>();
  let lined: { node: Node; offsets: number[] } | undefined;

  function pairOf(map: YAMLMap, name: string): Pair | undefined {
    if (!pairs.has(map))
      pairs.set(map, new Map(map.items.map((pair) => [keyName(pair.key), pair])));
    return pairs.get(map)?.get(name);
  }

  return (path, within = {}) => {
    let node = document.contents;
    let key: Node | undefined;
    for (const step of path) {
      const parent = node && (aliases.get(node) ?? node);
      const pair = isMap(parent) ? pairOf(parent, String(step)) : undefined;
      const child = (isSeq(parent) ? parent.items[Number(step)] : pair?.value) as Node | undefined;
      if (!child) return node ? start(node) : 0;
      [node, key] = [child, pair?.key as Node | undefined];
    }
    if (!node) return 0;
    if (within.key && key) return start(key);
    if (within.offset === undefined || !isScalar(node) || typeof node.value !== "string")
      return start(node);
    if (lined?.node !== node)
      lined = { node, offsets: characterOffsets(node as Scalar<string>, text) };
    return lined.offsets[within.offset] ?? lined.offsets.at(-1) ?? start(node);
  };
}
