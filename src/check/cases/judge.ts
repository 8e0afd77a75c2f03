// What a judge reads from the state, which is what a case has to hold.

import { DocketError } from "../../base/errors.js";
import { type Json, mapText } from "../../base/json.js";
import { quote } from "../../base/wording.js";
import {
  type AgentNode,
  DEFAULTS,
  type JudgeNode,
  type PickNode,
  type RouterNode,
  type SiftNode,
} from "../../language/definition.js";
import type { Visit } from "../../language/nodes.js";
import { ownReadingFields } from "../../language/reads.js";
import { type Placeholder, parseTemplate, projectionTemplate } from "../../language/template.js";

/** The kinds of node that ask a judge. */
export type Judging = JudgeNode | RouterNode | PickNode | SiftNode;

export type Judge = Visit & { node: Judging };

/** The kinds of node that can be evaluated alone. */
export type Reader = Judging | AgentNode;

type Rewrite = (placeholder: Placeholder) => string;

function rewriteTemplate(template: Json, rewrite: Rewrite): Json {
  return mapText(template, (written) =>
    // From the end, so that the offsets of the others stay true.
    parseTemplate(written).reduceRight<string>((text, part) => {
      if (typeof part === "string") return text;
      return (
        text.slice(0, part.offset) + rewrite(part) + text.slice(part.offset + part.text.length)
      );
    }, written),
  );
}

/** Passes every placeholder through `rewrite`, except those for a pick's or a sift's own item. */
function rewriteReads<Node extends Reader>(node: Node, rewrite: Rewrite): Node {
  const itemAs = ("itemAs" in node && node.itemAs) || DEFAULTS.itemAs;
  const besideItem: Rewrite = (placeholder) => {
    const [key] = placeholder.path;
    if (key === undefined) {
      throw new DocketError(
        "invalid_usage",
        `${quote(node.label)} describes each item with the whole state. Name the keys instead of {$}.`,
      );
    }
    return key === itemAs || key === `${itemAs}_index` ? placeholder.text : rewrite(placeholder);
  };
  const fields = ownReadingFields(node).map(({ path: [field], syntax, value }) => {
    const template = syntax === "projection" ? projectionTemplate(value) : value;
    return [field, rewriteTemplate(template, syntax === "item-template" ? besideItem : rewrite)];
  });
  return { ...node, ...Object.fromEntries(fields) };
}

export function readsOf(node: Reader): Placeholder[] {
  const reads: Placeholder[] = [];
  rewriteReads(node, (placeholder) => {
    reads.push(placeholder);
    return placeholder.text;
  });
  return reads;
}

/** The top-level keys that the node reads, or undefined if it reads the whole state. */
export function keysRead(node: Reader): string[] | undefined {
  const keys = readsOf(node).map(({ path }) => path[0]);
  return keys.every((key) => key !== undefined) ? [...new Set(keys)] : undefined;
}

/** The node as it must be to make the same request from a state that lies under `key`. */
export function readingFrom(key: string, node: Judging): Judging {
  return rewriteReads(
    node,
    ({ path, optional }) => `{${[key, ...path].join(".")}${optional ? "?" : ""}}`,
  );
}
