// Labels and scratch keys for one converted document. v2's labels are free text and may repeat.

import type { Path } from "../../base/json.js";
import type * as V2 from "../../generated/agentrun.js";
import { pointer } from "../../schema/references.js";

const NOT_IN_LABELS = /[^\p{L}\p{M}\p{N}_-]+/gu;
const NEVER_CALL = ["chain", "code", "parallel", "map", "loop", "escalate"];

function innerNodes(node: V2.Node): [V2.Node, Path][] {
  switch (node.node) {
    case "chain":
      return node.steps.map((step, index) => [step, ["steps", index]]);
    case "parallel":
      return node.branches.map((branch, index) => [branch, ["branches", index]]);
    case "route":
      return Object.entries(node.branches).map(([name, { body }]) => [
        body,
        ["branches", name, "body"],
      ]);
    case "map":
    case "loop":
      return [[node.body, ["body"]]];
    default:
      return [];
  }
}

function allNodes(node: V2.Node, at: Path): [V2.Node, Path][] {
  const inner = innerNodes(node).flatMap(([child, steps]) => allNodes(child, [...at, ...steps]));
  return [[node, at], ...inner];
}

export class Names {
  /** What the keys that the conversion needs for itself start with, and no key of the author's. */
  readonly scratchPrefix: string = "_v2_";
  /** Which node keeps each label that is legal as written. */
  readonly #owners = new Map<string, string>();
  /** The names in use, each with the last number that was tried after it. */
  readonly #taken = new Map<string, number>();

  constructor(document: V2.AgentRunDocument, at: Path) {
    const text = JSON.stringify(document);
    while (text.includes(this.scratchPrefix)) this.scratchPrefix += "_";
    // Hosts and scenarios know a call by its label, so the nodes that make calls choose first.
    const rank = ([node]: [V2.Node, Path]) => Number(NEVER_CALL.includes(node.node));
    const nodes = allNodes(document.root, [...at, "root"]).sort((a, b) => rank(a) - rank(b));
    for (const [{ label }, path] of nodes) {
      if (label === undefined || label.match(NOT_IN_LABELS) || this.#taken.has(label)) continue;
      this.#taken.set(label, 1);
      this.#owners.set(label, pointer(path));
    }
  }

  /** The label of the v2 node at `at`: its own if that can be kept. */
  labelOf(written: string, at: Path): string {
    if (this.#owners.get(written) === pointer(at)) return written;
    return this.newLabel(written.trim().replace(NOT_IN_LABELS, "-"));
  }

  newLabel(wanted: string): string {
    return this.#unique(wanted, "-");
  }

  /** A key that conditions, templates and code can all name plainly. */
  newScratchKey(wanted: string): string {
    return this.#unique(this.scratchPrefix + wanted.replace(/\W+/g, "_"), "_");
  }

  #unique(wanted: string, separator: string): string {
    let name = wanted;
    let number = this.#taken.get(wanted) ?? 1;
    while (this.#taken.has(name)) name = `${wanted}${separator}${++number}`;
    this.#taken.set(name, 1).set(wanted, number);
    return name;
  }
}
