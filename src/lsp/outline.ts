// A workflow's nodes, or a file's scenarios, as a tree.
import { type CodeLens, type DocumentSymbol, type Range, SymbolKind } from "vscode-languageserver";
import type { TextDocument } from "vscode-languageserver-textdocument";
import { isMap, isScalar, type Node } from "yaml";
import { type Path, valueAt } from "../base/json.js";
import type { Format } from "./text/format.js";
import { schemasAt } from "./text/schema.js";
import { parseTree, startsWith } from "./text/tree.js";

export function outline(document: TextDocument, format: Format): DocumentSymbol[] {
  if (format === "config") return [];
  const text = document.getText();
  const { value, entries } = parseTree(text);
  const [field, definition] =
    format === "workflow" ? ["label", "Node"] : ["name", "WrittenScenario"];
  const roots: DocumentSymbol[] = [];
  const open: { path: Path; children: DocumentSymbol[] }[] = [];

  function rangeOf({ range }: Node): Range {
    const [start = 0, end = 0] = range ?? [];
    const length = text.slice(start, end).trimEnd().length;
    return { start: document.positionAt(start), end: document.positionAt(start + length) };
  }

  for (const { path, node } of entries) {
    const title = isMap(node) ? node.get(field, true) : undefined;
    const name = isScalar(title) ? String(title.value ?? "").trim() : "";
    if (!node || !name || !schemasAt(format, value, path).names.includes(definition)) continue;
    while (open.length > 0 && !startsWith(path, open.at(-1)?.path ?? [])) open.pop();
    const kind = valueAt(value, [...path, "node"]);
    const [range, selectionRange] = [rangeOf(node), rangeOf(title as Node)];
    const children: DocumentSymbol[] = [];
    const detail = typeof kind === "string" ? kind : undefined;
    const symbol = { name, detail, kind: SymbolKind.Function, range, selectionRange, children };
    (open.at(-1)?.children ?? roots).push(symbol);
    open.push({ path, children });
  }
  return roots;
}

/** A link above each scenario. The editor, not the server, runs `command` with the file's URI and the name. */
export function scenarioLenses(document: TextDocument, command: string): CodeLens[] {
  return outline(document, "scenarios").map(({ name, selectionRange }) => ({
    range: selectionRange,
    command: { title: "Run scenario", command, arguments: [document.uri, name] },
  }));
}
