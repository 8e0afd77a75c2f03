// Where the cursor is in a half-typed file. A marker is put there, and the text is closed off until
// it parses, so the parser itself tells whether that is a key or a value, and of what.
import { isMap, isScalar, type Node, type Scalar } from "yaml";
import { isObject, type Json, type Path, setOwn, valueAt } from "../../base/json.js";
import { type Entry, parseTree, type Tree } from "../text/tree.js";

const MARKER = "docketcursor";
/** What may be missing after the cursor, the likeliest first. */
const CLOSERS = ["", ": ", '"', "'", "]", "}", '"}', '"]', "]}", '"]}', '": 0'];

/** A text with more than this is not one closer away from parsing. */
const MOST_ERRORS = 50;

export interface Cursor {
  /** The document, without the key or with an empty value where the cursor is. */
  document: Json;
  /** The path of the value at the cursor. At a key, that of the mapping. */
  path: Path;
  isKey: boolean;
  /** The key or the value, up to the cursor. */
  before: string;
  /** How the value is quoted. */
  style?: Scalar["type"];
  /** The key is alone in braces, as an unquoted `{placeholder}` is to YAML. */
  isInBraces?: boolean;
}

const hasMarker = (node: Node | undefined): node is Scalar<string> =>
  isScalar(node) && typeof node.value === "string" && node.value.includes(MARKER);

function closeOff(text: string, offset: number): { tree: Tree; entry: Entry } | undefined {
  const [word = ""] = /^[\p{L}\p{N}_$-]*/u.exec(text.slice(offset)) ?? [];
  let best: { tree: Tree; entry: Entry } | undefined;
  for (const closer of CLOSERS) {
    const tree = parseTree(
      text.slice(0, offset) + MARKER + closer + text.slice(offset + word.length),
    );
    const entry = tree.entries.find(({ key, node }) => hasMarker(key) || hasMarker(node));
    const errors = tree.document.errors.length;
    if (entry && (!best || errors < best.tree.document.errors.length)) best = { tree, entry };
    // With no errors and no entry, the cursor is in a comment.
    if (errors === 0) return entry && best;
    if (errors > MOST_ERRORS) break;
  }
  return best;
}

export function findCursor(text: string, offset: number): Cursor | undefined {
  const { tree, entry } = closeOff(text, offset) ?? {};
  if (!tree || !entry) return undefined;
  const isKey = hasMarker(entry.key);
  const scalar = (isKey ? entry.key : entry.node) as Scalar<string>;
  const found = {
    isKey,
    before: scalar.value.slice(0, scalar.value.indexOf(MARKER)),
    style: scalar.type,
  };
  const path = entry.path.slice(0, -1);
  const owner = valueAt(tree.value, path);
  const last = entry.path.at(-1);
  if (last === undefined) return { ...found, document: null, path };
  if (!isKey) {
    setOwn(owner as Record<string, Json>, String(last), null);
    return { ...found, document: tree.value, path: entry.path };
  }
  if (isObject(owner)) delete owner[last];
  const holder = tree.entries.find(
    ({ node }) => isMap(node) && node.items.some(({ key }) => key === scalar),
  )?.node;
  const isInBraces = isMap(holder) && holder.flow && holder.items.length === 1 && !entry.node;
  return { ...found, document: tree.value, path, isInBraces };
}
