// Which key a path names at each place in a workflow.
import type { AnalysedWorkflow } from "../../check/analyse.js";
import { keysOf } from "../../check/shape.js";
import { typeOfPath } from "../../check/state-at.js";
import { DEFAULTS, type Definition, type Node } from "../../language/definition.js";
import { traitsOf } from "../../language/kinds.js";
import { allNodes, innerNodes, keysWritten, ownNodes, valueKey } from "../../language/nodes.js";
import { pointer } from "../../schema/references.js";
import type { Name } from "./occurrence.js";

/** A key that exists only inside its node. */
interface LocalKey {
  key: string;
  node: Node;
  /** The field that names it, or would if it did not have its default name. */
  field: string;
}

export function localKeysOf(node: Node): LocalKey[] {
  const hasItems = Object.values(traitsOf(node).reads).includes("item-template");
  const fields: Record<string, unknown> = {
    ...(hasItems && { itemAs: DEFAULTS.itemAs }),
    ...(node.node === "verify" && { feedbackAs: DEFAULTS.feedbackAs }),
    ...node,
  };
  return ["itemAs", "indexAs", "feedbackAs"].flatMap((field) => {
    const key = fields[field];
    return typeof key === "string" ? [{ key, node, field }] : [];
  });
}

/** A node's fields that are read before its own local keys exist. */
const OUTER_FIELDS = ["when", "requires", "items", "state"];

/** A place in a workflow, from which keys are looked up. */
export class KeyScope {
  readonly id: string;

  constructor(
    readonly analysed: AnalysedWorkflow,
    readonly definition: Definition,
    /** Innermost first. */
    private readonly locals: LocalKey[] = [],
  ) {
    const { file, path } = analysed.originOf(definition);
    this.id = `${file}#${pointer(path)}`;
  }

  /** The scope inside a node, or in one of its fields. */
  inside(node: Node, field?: string | number): KeyScope {
    const own = OUTER_FIELDS.includes(String(field)) ? [] : localKeysOf(node);
    return own.length === 0
      ? this
      : new KeyScope(this.analysed, this.definition, [...own, ...this.locals]);
  }

  name(kind: Name["kind"], text: string): Name {
    return { kind, text, workflow: this.id };
  }

  #local(key: string): LocalKey | undefined {
    return this.locals.find(
      (local) => local.key === key || (local.field === "itemAs" && `${local.key}_index` === key),
    );
  }

  /** `triage$answers` and `item_index` are named after `triage` and `item`. */
  key(written: string): Name {
    const text = written.split("$")[0] as string;
    const local = this.#local(text);
    return local
      ? { ...this.name("key", local.key), localTo: local.node.label }
      : this.name("key", text);
  }

  /** The children whose whole final state is written at a key, as they have no `result`. */
  statesAt(key: string): KeyScope[] {
    this.#children ??= ownNodes(this.definition).flatMap((node) =>
      node.node === "workflow" && node.workflow.result === undefined
        ? [{ key: valueKey(node), scope: new KeyScope(this.analysed, node.workflow) }]
        : [],
    );
    return this.#children.filter((child) => child.key === key).map(({ scope }) => scope);
  }
  #children?: { key?: string; scope: KeyScope }[];

  /** The steps of a path that name keys: the first, one after `feedback.previous`, or one in a child's state. */
  keysIn([first, ...rest]: string[]): { step: number; name: Name }[] {
    if (first === undefined || first.startsWith("$")) return [];
    const local = this.#local(first);
    const after = (count: number, scope: KeyScope) =>
      scope.keysIn(rest.slice(count - 1)).map(({ step, name }) => ({ step: step + count, name }));
    const isPrevious = local?.field === "feedbackAs" && rest[0] === "previous";
    const deeper = isPrevious
      ? after(2, this)
      : local
        ? []
        : this.statesAt(first).flatMap((child) => after(1, child));
    return [{ step: 0, name: this.key(first) }, ...deeper];
  }

  /** Whether the value at a path is an object that holds this key, so that a rename would change the value. */
  holdsKey([first, ...rest]: string[], name: Name, inScope: (key: string) => boolean): boolean {
    if (name.kind !== "key") return false;
    if (first === undefined) {
      if (name.workflow === this.id) return inScope(name.text);
      const keys = ownNodes(this.definition).flatMap(keysWritten);
      return keys.some((key) => this.holdsKey([key], name, inScope));
    }
    const local = this.#local(first);
    if (!local) return this.statesAt(first).some((child) => child.holdsKey(rest, name, () => true));
    if (local.field !== "feedbackAs" || (rest[0] ?? "previous") !== "previous") return false;
    const wasWritten = (key: string): boolean => {
      const state = this.analysed.stateAt(innerNodes(local.node)[0] ?? local.node);
      return keysOf(typeOfPath(state, [first, "previous"])).includes(key);
    };
    return this.holdsKey(rest.slice(1), name, wasWritten);
  }
}

/** The scope around each node of a workflow and of its children. */
export function scopesOf(analysed: AnalysedWorkflow): {
  workflows: KeyScope[];
  nodes: Map<Node, KeyScope>;
} {
  const children = allNodes(analysed.definition).flatMap(({ node }) =>
    node.node === "workflow" ? [node.workflow] : [],
  );
  const workflows = [analysed.definition, ...children].map(
    (definition) => new KeyScope(analysed, definition),
  );
  const nodes = new Map<Node, KeyScope>();
  function visit(node: Node, scope: KeyScope): void {
    nodes.set(node, scope);
    const inside = scope.inside(node);
    for (const inner of innerNodes(node)) visit(inner, inside);
  }
  for (const scope of workflows) for (const node of scope.definition.steps) visit(node, scope);
  return { workflows, nodes };
}
