// The edits that put a new name at one occurrence, and leave the text around it as it is.
import { TextEdit } from "vscode-languageserver";
import type { TextDocument } from "vscode-languageserver-textdocument";
import { isScalar, isSeq, type Node, type Scalar } from "yaml";
import type { Path } from "../../base/json.js";
import { ParseError, parseCondition } from "../../language/condition-syntax.js";
import { entryAt, startsWith, type Tree } from "../text/tree.js";
import { isIdentifier } from "../text/types.js";
import type { Occurrence } from "./occurrence.js";

/** An occurrence in its file. A file of code has no tree. */
interface Written {
  occurrence: Occurrence;
  start: number;
}

export interface EditedFile {
  document: TextDocument;
  tree?: Tree;
  written: Written[];
}

/** Whether a condition can name the key without `$["..."]`. */
export function isVariable(key: string): boolean {
  try {
    return isIdentifier(key) && parseCondition(key).kind === "key";
  } catch (error) {
    if (error instanceof ParseError) return false;
    throw error;
  }
}

function replace(document: TextDocument, start: number, end: number, text: string): TextEdit {
  return TextEdit.replace(
    { start: document.positionAt(start), end: document.positionAt(end) },
    text,
  );
}

function scriptEdit(
  { document, tree }: EditedFile,
  { occurrence, start }: Written,
  name: string,
): TextEdit {
  const text = document.getText();
  const scalar = tree && (entryAt(tree, start)?.node as Scalar | undefined);
  // The engine's keys, such as `triage$answers`, go on after the name.
  const suffix =
    /^[\p{L}\p{M}\p{N}_$]*/u.exec(text.slice(start + occurrence.name.text.length))?.[0] ?? "";
  const [before, after] = [occurrence.name.text + suffix, name + suffix];
  const end = start + before.length;
  const literal = scalar?.type === "QUOTE_DOUBLE" ? `'${after}'` : `"${after}"`;
  const property = isIdentifier(after) ? after : literal;
  switch (occurrence.spelling) {
    case "variable":
      return replace(document, start, end, isVariable(after) ? after : `$[${literal}]`);
    case "shorthand":
      // ": " would end a plain YAML scalar.
      return replace(
        document,
        start,
        end,
        `${property}${scalar?.type === "PLAIN" ? ":" : ": "}${before}`,
      );
    case "member": {
      if (isIdentifier(after)) return replace(document, start, end, after);
      const dot = text.lastIndexOf(".", start);
      return replace(document, text[dot - 1] === "?" ? dot + 1 : dot, end, `[${literal}]`);
    }
    default:
      return replace(document, start, end, property);
  }
}

/** `[draft, notes]` becomes `{ draft: "{text}", notes: "{notes}" }`, so that the other side keeps its name. */
function keyListEdits(
  { document, tree, written }: EditedFile,
  path: Path,
  name: string,
): TextEdit[] {
  const text = document.getText();
  const list = tree?.entries.find(
    (entry) => entry.path.length === path.length && startsWith(entry.path, path),
  )?.node;
  if (!isSeq(list) || !list.range) return [];
  const edits = (list.items as Node[])
    .filter(isScalar<string>)
    .flatMap(({ value, range, type }) => {
      const [from = 0, to = 0] = range ?? [];
      const renamed = (side: string): string =>
        written
          .filter(
            ({ occurrence: { spelling }, start }) =>
              typeof spelling === "object" && spelling.side === side && start >= from && start < to,
          )
          .reduceRight((entry, { occurrence, start }) => {
            const offset = start - from - (type === "PLAIN" ? 0 : 1);
            return (
              entry.slice(0, offset) + name + entry.slice(offset + occurrence.name.text.length)
            );
          }, value);
      const key = renamed("receiver").replace(/\?$/, "");
      const item = replace(
        document,
        from,
        to,
        `${type === "PLAIN" ? key : JSON.stringify(key)}: "{${renamed("sender")}}"`,
      );
      const dash = text.lastIndexOf("-", from - 1);
      return list.flow ? [item] : [replace(document, dash, from, "  "), item];
    });
  if (!list.flow) return edits;
  const [open, close] = [list.range[0], list.range[1] - 1];
  const pad = (offset: number) => (/\s/.test(text[offset] ?? "") ? "" : " ");
  return [
    replace(document, open, open + 1, `{${pad(open + 1)}`),
    ...edits,
    replace(document, close, close + 1, `${pad(close - 1)}}`),
  ];
}

export function editsOf(file: EditedFile, name: string): TextEdit[] {
  const edits = file.written.flatMap((written) => {
    const { occurrence, start } = written;
    const { spelling } = occurrence;
    if (typeof spelling === "object") return keyListEdits(file, spelling.keyList, name);
    if (spelling) return scriptEdit(file, written, name);
    return replace(file.document, start, start + occurrence.name.text.length, name);
  });
  return [...new Map(edits.map((edit) => [JSON.stringify(edit), edit])).values()];
}
