// JSON as YAML for people to read: short things on one line, and long things written only once.
import { Alias, Document, type Node, Pair, Scalar, YAMLMap, YAMLSeq } from "yaml";
import type { Json } from "../base/json.js";

const LONGEST_FLOW = 72;
const SHORTEST_SHARED = 200;
/** Text that plain and block styles cannot be trusted to give back as it is. */
const NEEDS_QUOTES = /^(<<|\s*)$|^\s|[^\S\n ]\n|\n[^\S\n]+$|[^\P{C}\n\t]|[\u2028\u2029]/u;

export class YamlWriter {
  /** Long values that are in the file so far, by their JSON. */
  readonly #written = new Map<string, Node>();
  #anchors = 0;

  /** `taken` are the names of the anchors that the file has already. */
  constructor(private readonly taken: ReadonlySet<string> = new Set()) {}

  /** Lets later values refer to an anchored node that stands earlier in the file. */
  share(value: unknown, anchored: Node): void {
    this.#written.set(JSON.stringify(value), anchored);
  }

  node(value: Json): Node {
    const json = JSON.stringify(value);
    if (json.length < SHORTEST_SHARED) return this.#build(value, json);
    const earlier = this.#written.get(json);
    if (earlier) {
      earlier.anchor ??= this.#newAnchor();
      return new Alias(earlier.anchor);
    }
    const node = this.#build(value, json);
    this.#written.set(json, node);
    return node;
  }

  #build(value: Json, json: string): Node {
    if (typeof value !== "object" || value === null) return scalarOf(value);
    const collection = Array.isArray(value) ? new YAMLSeq() : new YAMLMap();
    collection.items = Array.isArray(value)
      ? value.map((item) => this.node(item))
      : Object.entries(value).map(([key, member]) => new Pair(scalarOf(key), this.node(member)));
    collection.flow = json.length <= LONGEST_FLOW && !json.includes("\\n");
    return collection;
  }

  #newAnchor(): string {
    const name = `v${++this.#anchors}`;
    return this.taken.has(name) ? this.#newAnchor() : name;
  }
}

function scalarOf(value: Json): Scalar {
  const scalar = new Scalar(value);
  if (typeof value === "string" && NEEDS_QUOTES.test(value)) scalar.type = Scalar.QUOTE_DOUBLE;
  return scalar;
}

/** No line is folded, so that a search finds a prompt's words as they were written. */
export function yamlText(node: Node): string {
  return new Document(node).toString({
    lineWidth: 0,
    blockQuote: "literal",
    doubleQuotedAsJSON: true,
    verifyAliasOrder: false,
  });
}

/** JSON if the file's name says so, and otherwise YAML below the heading. */
export function documentText(document: Json, file: string, heading = ""): string {
  if (/\.json$/i.test(file)) return `${JSON.stringify(document, null, 2)}\n`;
  return heading + yamlText(new YamlWriter().node(document));
}
