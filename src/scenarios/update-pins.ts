// Rewrites the pins in a scenario file, and leaves every other byte of it alone.

import { readFileSync } from "node:fs";
import {
  type Document,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  type Node,
  type Pair,
  parseDocument,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import { DocketError } from "../base/errors.js";
import { writeText } from "../base/files.js";
import { type Json, type JsonObject, sameJson, valueAt } from "../base/json.js";
import { LIMITS } from "../base/limits.js";
import { parseSource, sourceOrThrow } from "../load/source.js";
import { keyName, start } from "../load/yaml/value.js";
import type { Pins } from "./pins.js";
import { YamlWriter, yamlText } from "./yaml-writer.js";

/** Where the last thing written inside a node ends. Its own range takes in the comments below. */
function contentEnd(node: Node): number {
  const last = isCollection(node) && !node.flow ? node.items.at(-1) : undefined;
  const inner = isPair(last) ? last.value : last;
  return isNode(inner) ? contentEnd(inner) : (node.range?.[1] ?? 0);
}

/** A collection's keys, values and items, each with a name for its place. */
function partsOf({ items }: YAMLMap | YAMLSeq): [string, unknown][] {
  return items.flatMap((item, index): [string, unknown][] => {
    if (!isPair(item)) return [[`item ${index}`, item]];
    const name = keyName(item.key);
    return [
      [`key ${name}`, item.key],
      [`value ${name}`, item.value],
    ];
  });
}

/** Copies the comments that start before `end` to the same places in the new pins. */
function carryComments(old: unknown, fresh: unknown, end: number): void {
  if (!isNode(old) || !isNode(fresh)) return;
  fresh.commentBefore = old.commentBefore;
  const isBlock = isCollection(old) && !old.flow;
  if (!isBlock || (old.range?.[2] ?? 0) <= end) fresh.comment = old.comment;
  if (!isCollection(old) || !isCollection(fresh)) return;
  if (isBlock) fresh.flow = false;
  const earlier = new Map(partsOf(old));
  for (const [place, part] of partsOf(fresh)) carryComments(earlier.get(place), part, end);
}

/** A writer whose aliases may point at the scenario's input and replies, which are not rewritten. */
function writerAt(document: Document, scenario: YAMLMap, pins: Node): YamlWriter {
  const names: string[] = [];
  visit(document, {
    Value(_, node) {
      if (node.anchor) names.push(node.anchor);
      // The old pins' anchors go with them, so their names are free.
      return node === pins ? visit.SKIP : undefined;
    },
  });
  const writer = new YamlWriter(new Set(names));
  visit(scenario, {
    Value(_, node) {
      const isUnique = node.anchor && names.indexOf(node.anchor) === names.lastIndexOf(node.anchor);
      if (isUnique && contentEnd(node) <= start(pins)) {
        writer.share(node.toJS(document, { maxAliasCount: -1 }), node);
      }
    },
  });
  return writer;
}

/** Unchanged if the scenario has its pins from elsewhere, through an alias or a patch. */
function withPins(text: string, index: number, pins: Pins): string {
  const document = parseDocument(text, { uniqueKeys: false });
  const scenario = document.getIn(["scenarios", index], true);
  if (!isMap(scenario)) return text;
  const pair = scenario.items.find(({ key }) => isScalar(key) && key.value === "requests");
  if (!pair) return text;
  const { key, value } = pair as Pair<Node, Node>;
  const from = start(key);
  const line = text.slice(text.lastIndexOf("\n", from) + 1, from);
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  let to = contentEnd(value as Node);
  if (scenario.flow) {
    const startsLine = line.trim() === "";
    const json = JSON.stringify(pins, null, startsLine ? 2 : 0).replaceAll("\n", newline + line);
    return `${text.slice(0, from)}"requests": ${json}${text.slice(to)}`;
  }
  // To the end of the line, with any comment on it. A block of text ends after its line already.
  to += text.slice(to - 1).search(/\r?\n|$/) - 1;
  if (text[to - 1] === "\r") to--;
  const fresh = writerAt(document, scenario, value as Node).node({ requests: pins }) as YAMLMap;
  fresh.flow = false;
  carryComments(value, fresh.get("requests", true), to);
  const lines = yamlText(fresh).slice(0, -1).split("\n");
  const indented = lines.map((next, number) =>
    number && next ? " ".repeat(line.length) + next : next,
  );
  return text.slice(0, from) + indented.join(newline) + text.slice(to);
}

/** `updates` holds the new pins by the scenario's index. Changes nothing if it throws. */
export function updatePins(file: string, updates: ReadonlyMap<number, Pins>): void {
  // Not `readText`, which would drop a byte order mark.
  const before = readFileSync(file, "utf8");
  const wanted = sourceOrThrow(parseSource(before, file, LIMITS.scenarioBytes)).value;
  let text = before;
  for (const [index, pins] of updates) {
    text = withPins(text, index, pins);
    (valueAt(wanted, ["scenarios", index]) as JsonObject).requests = pins as Json;
  }
  const { source, diagnostics } = parseSource(text, file, LIMITS.scenarioBytes);
  if (!sameJson(source?.value, wanted)) {
    const cause =
      diagnostics.find(({ code }) => code === "too-large")?.message ??
      'They are shared with other parts of the file, by an alias or a patch. Give each scenario its own "requests".';
    throw new DocketError("invalid_document", `Cannot update the pins in ${file}. ${cause}`);
  }
  writeText(file, text);
}
