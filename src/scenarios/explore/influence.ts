// How far a guessed value reaches in a run. A fault that it may have caused says nothing about the
// workflow, but one that lies elsewhere in the same run does.
import type { Definition, Node } from "../../language/definition.js";
import { traitsOf } from "../../language/kinds.js";
import { allNodes, keysBeside, keysWritten, subtree, type Visit } from "../../language/nodes.js";
import { keysReadBy, pathsIn, type ReadingField, readingFields } from "../../language/reads.js";
import { pointerSteps } from "../../schema/references.js";
import { resultField } from "./guesses.js";
import type { Trial } from "./trial.js";

/** Whether the field only hands a value to a call, words a message, or demands that it is there. */
function passesOn({ path }: ReadingField, { node, definition }: Visit): boolean {
  if (path[0] === "requires" || path[0] === "reason" || path.at(-1) === "feedback") return true;
  const makesCalls = traitsOf(node).calls(node, definition).length > 0;
  return makesCalls && ["state", "question", "args"].includes(String(path[0]));
}

/** It errs towards too far: the order of nodes is ignored, and a child's keys count as its parent's. */
export class Influence {
  readonly #keys: Set<string>;
  /** The nodes whose running, or whose value, a guess may have decided. */
  readonly #steered = new Set<Node>();
  readonly #visits: Map<Node, Visit>;

  /** The guesses are the `keys` of the input, and the values of the `sources`. */
  constructor(
    private readonly root: Definition,
    private readonly trial: Trial,
    keys: string[],
    sources: Node[],
  ) {
    this.#keys = new Set(keys);
    this.#visits = new Map(allNodes(root).map((visit) => [visit.node, visit]));
    for (const node of sources) this.#addWrites(node);
    for (let known = -1; known < this.#steered.size; ) {
      known = this.#steered.size;
      for (const node of this.#visits.keys()) {
        if (this.#steered.has(node) || !this.#isDecidedByGuess(node)) continue;
        for (const inner of subtree(node)) {
          this.#steered.add(inner);
          this.#addWrites(inner);
        }
      }
    }
  }

  /** Undefined stands for the whole state, in which a guess may also have left a key out. */
  reaches(keys: string[] | undefined): boolean {
    return keys?.some((key) => this.#keys.has(key)) ?? true;
  }

  steers(node: Node): boolean {
    return this.#steered.has(node);
  }

  /** A value that is passed on whole cannot fail a node, but a path into it can. */
  mayFail(node: Node): boolean {
    const goesInside = (path: string[]) => path.length > 1 && this.reaches(path.slice(0, 1));
    return this.steers(node) || readingFields(node).flatMap(pathsIn).some(goesInside);
  }

  #isDecidedByGuess(node: Node): boolean {
    const visit = this.#visits.get(node) as Visit;
    const deciding = readingFields(node).filter((field) => !passesOn(field, visit));
    if (deciding.length > 0 && this.reaches(keysReadBy(deciding))) return true;
    const catches = node.failedAs !== undefined || "itemErrorsAs" in node;
    const demandsGuess = (inner: Node) =>
      this.reaches(keysReadBy(readingFields(inner).filter(({ path }) => path[0] === "requires")));
    return catches && subtree(node).some((inner) => this.mayFail(inner) || demandsGuess(inner));
  }

  /** Its own keys, and those of the maps and children that hand its value on. */
  #addWrites(node: Node): void {
    const holders = [...this.#visits.keys()].filter(
      (outer) =>
        (outer.node === "map" || outer.node === "workflow") && subtree(outer).includes(node),
    );
    const named = [node, ...holders].flatMap(keysWritten);
    for (const key of [...named, ...named.flatMap(keysBeside), ...this.#mergedBy(node)]) {
      this.#keys.add(key);
    }
  }

  /** Code with no `as` merges an object, whose keys only a run tells for certain. */
  #mergedBy(node: Node): string[] {
    if (node.node !== "code" || node.as !== undefined) return [];
    const { name } = this.#visits.get(node) as Visit;
    const written = this.trial.events.flatMap((event) =>
      event.type === "node.end" && event.node === name ? event.patch : [],
    );
    if (written.length > 0) return written.map(({ path }) => pointerSteps(path)[0] as string);
    // It did not run, so whatever no other node names may be missing for that.
    const nodes = [...this.#visits.keys()];
    const named = new Set(nodes.flatMap(keysWritten));
    const fields = [...nodes.flatMap(readingFields), resultField(this.root)];
    return fields
      .flatMap((field) => keysReadBy([field]) ?? [])
      .filter((key) => !named.has(key) && !Object.hasOwn(this.trial.input, key));
  }
}
