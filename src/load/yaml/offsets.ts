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
import { partLength } from "../part-length.js";
import { keyName, start } from "./value.js";

const ESCAPE_LENGTHS: Record<string, number> = { x: 4, u: 6, U: 10 };
const isSpace = (character: string | undefined) =>
  character === " " || character === "\n" || character === "\t";

/** From the first character to just after the last. */
export type Extent = [start: number, end: number];

/** For each code unit of a string, where it is in the text, through quoting, folding and indents. */
function characterExtents(node: Scalar<string>, text: string): Extent[] {
  const end = node.range?.[1] ?? text.length;
  const escapes = node.type === "QUOTE_DOUBLE";
  let at = start(node);
  if (node.type?.startsWith("QUOTE")) at++;
  if (node.type?.startsWith("BLOCK")) at = text.indexOf("\n", at) + 1;
  const extents: Extent[] = [];
  while (extents.length < node.value.length) {
    const character = node.value[extents.length];
    // White space is folded and indented freely, so only the other characters are lined up.
    if (!isSpace(character)) while (at < end && isSpace(text[at])) at++;
    if (escapes && text.startsWith("\\\n", at)) {
      for (at += 2; isSpace(text[at]); ) at++;
      continue;
    }
    const from = at;
    if (escapes && text[at] === "\\") at += ESCAPE_LENGTHS[text[at + 1] ?? ""] ?? 2;
    else if (node.type === "QUOTE_SINGLE" && text[at] === "'") at += 2;
    else if (!isSpace(character) || isSpace(text[at])) at++;
    const extent: Extent = [Math.min(from, end), Math.min(at, end)];
    const isEscapedPair =
      at - from === ESCAPE_LENGTHS.U && (node.value.codePointAt(extents.length) as number) > 0xffff;
    extents.push(...(isEscapedPair ? [extent, extent] : [extent]));
  }
  return extents;
}

/** A scalar whole. Of a list or a mapping only the first line, as all of it may fill the screen. */
function extentOf(node: Node, text: string): Extent {
  const from = start(node);
  const written = text.slice(from, node.range?.[1]);
  const lineEnd = isScalar(node) ? -1 : written.indexOf("\n");
  return [from, from + (lineEnd < 0 ? written : written.slice(0, lineEnd)).trimEnd().length];
}

export function createExtentFinder(
  document: Document,
  text: string,
  aliases: ReadonlyMap<Node, Node>,
): (path: Path, within?: Within) => Extent {
  const pairs = new Map<YAMLMap, Map<string | undefined, Pair>>();
  let lined: { node: Node; extents: Extent[] } | undefined;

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
      if (!child) return node ? extentOf(node, text) : [0, 0];
      [node, key] = [child, pair?.key as Node | undefined];
    }
    if (!node) return [0, 0];
    if (within.key && key) node = key;
    if (within.offset === undefined || !isScalar(node) || typeof node.value !== "string")
      return extentOf(node, text);
    if (lined?.node !== node)
      lined = { node, extents: characterExtents(node as Scalar<string>, text) };
    const first = lined.extents[within.offset] ?? lined.extents.at(-1);
    const last = lined.extents[within.offset + partLength(node.value, within) - 1] ?? first;
    return first && last ? [first[0], Math.max(first[1], last[1])] : extentOf(node, text);
  };
}
