// A file's syntax tree, as far as it parses. Loading stops at a syntax error, and an editor cannot.
import {
  type Document,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  type Node,
  parseDocument,
  visit,
} from "yaml";
import { type Json, type JsonObject, type Path, setOwn } from "../../base/json.js";
import { LIMITS } from "../../base/limits.js";
import { tooLargeToParse } from "../../load/yaml/size.js";
import { keyName } from "../../load/yaml/value.js";

/** A value in the text, and the key that it is under. Offsets count in the text as it was given. */
export interface Entry {
  path: Path;
  key?: Node;
  node?: Node;
}

export interface Tree {
  document: Document;
  value: Json;
  /** In the order of the text. What an alias stands for is there only once, at its anchor. */
  entries: Entry[];
}

export function parseTree(text: string): Tree {
  const options = { prettyErrors: false, uniqueKeys: false, schema: "core" };
  const document = parseDocument(tooLargeToParse(text, LIMITS.scenarioBytes) ? "" : text, options);
  const entries: Entry[] = [];
  const anchors = new Map<string, { value: Json; size: number }>();
  let size = 0;

  function read(node: Node | undefined, path: Path, key?: Node): Json {
    entries.push({ path, key, node });
    const before = size++;
    let value: Json = null;
    if (path.length > LIMITS.nesting) return value;
    if (isAlias(node)) {
      const anchor = anchors.get(node.source);
      size += anchor?.size ?? 0;
      return size > LIMITS.documentValues ? null : (anchor?.value ?? null);
    }
    if (isSeq(node)) {
      value = node.items.map((item, index) => read(item as Node, [...path, index]));
    } else if (isMap(node)) {
      value = {} as JsonObject;
      for (const pair of node.items) {
        const name = keyName(pair.key);
        if (name === undefined) continue;
        setOwn(
          value,
          name,
          read((pair.value ?? undefined) as Node, [...path, name], pair.key as Node),
        );
      }
    } else if (isScalar(node)) {
      const isJson =
        typeof node.value !== "object" &&
        (typeof node.value !== "number" || Number.isFinite(node.value));
      value = isJson ? (node.value as Json) : null;
    }
    if (node?.anchor) anchors.set(node.anchor, { value, size: size - before });
    return value;
  }

  return { document, value: read(document.contents ?? undefined, []), entries };
}

const covers = (node: Node | undefined, offset: number): boolean =>
  isScalar(node) && !!node.range && node.range[0] <= offset && offset <= node.range[1];

/** The entry whose key, or whose scalar value, is at an offset. */
export function entryAt(
  { entries }: Tree,
  offset: number,
): (Entry & { isKey: boolean }) | undefined {
  const entry = entries.find(({ key, node }) => covers(key, offset) || covers(node, offset));
  return entry && { ...entry, isKey: covers(entry.key, offset) };
}

/** The anchored values that an alias repeats, with how many aliases each has. */
export function repeatedValues({ document }: Tree): Map<Node, number> {
  const counts = new Map<Node, number>();
  const anchors = new Map<string, Node>();
  visit(document, {
    Node(_, node) {
      const target = isAlias(node) ? anchors.get(node.source) : undefined;
      if (target) counts.set(target, (counts.get(target) ?? 0) + 1);
      if (node.anchor) anchors.set(node.anchor, node);
    },
  });
  return counts;
}

export const startsWith = (path: Path, prefix: Path): boolean =>
  prefix.every((step, index) => String(step) === String(path[index]));
