// Which files of the input a model is certain to be shown, by nodes whose failure nothing catches.
import { type FileReference, filesIn } from "../base/file-reference.js";
import { isObject, type Json, type JsonObject, mapValues, valueAt } from "../base/json.js";
import { DEFAULTS, type Definition, type Node } from "../language/definition.js";
import { traitsOf } from "../language/kinds.js";
import { allNodes, keysWritten, withInner } from "../language/nodes.js";
import { onlyPath, projectionTemplate } from "../language/template.js";

export interface Showing {
  node: Node;
  kind: "agent" | "judge";
  model: string | undefined;
  file: FileReference;
  /** Whether another call may be made before this one, or beside it. */
  followsCall: boolean;
}

/** The keys of a state that still have a value from the input. */
type Known = JsonObject;

/** What a template gives, with null for each part that is not known. A file within a text is only text. */
function fill(template: Json, known: Known): Json {
  if (Array.isArray(template)) return template.map((part) => fill(part, known));
  if (isObject(template)) return mapValues(template, (part) => fill(part, known));
  const path = onlyPath(template);
  return path ? (valueAt(known, path) ?? null) : null;
}

function itemsOf({ items }: { items: Json }, known: Known): Json[] {
  const list = fill(items, known);
  return Array.isArray(list) ? list : [];
}

const withItem = (known: Known, name: string = DEFAULTS.itemAs, item: Json): Known => ({
  ...known,
  [name]: item,
  [`${name}_index`]: null,
});

/** What the node's own model is shown. With no items, a pick or a sift asks nothing. */
function shownBy(node: Node, known: Known): Json {
  const state = "state" in node ? fill(projectionTemplate(node.state ?? null), known) : null;
  if (node.node !== "pick" && node.node !== "sift") return state;
  const items = itemsOf(node, known);
  if (items.length === 0) return null;
  if (node.node === "pick") return state;
  const { describe, itemAs } = node;
  const described = (item: Json): Json =>
    describe === undefined ? item : fill(describe, withItem(known, itemAs, item));
  return [state, items.map(described)];
}

/** The blocks that a node is certain to run, each with what is known at its start. */
function blocksRun(node: Node, known: Known): [Node[], Known][] {
  switch (node.node) {
    case "group":
      return [[node.body, known]];
    case "parallel":
      return node.branches.map((branch) => [branch, known]);
    case "loop":
      return [[node.body, node.indexAs === undefined ? known : { ...known, [node.indexAs]: null }]];
    case "verify":
      return [[node.body, { ...known, [node.feedbackAs ?? DEFAULTS.feedbackAs]: null }]];
    case "map": {
      const items = node.itemErrorsAs === undefined ? itemsOf(node, known) : [];
      return items.map((item) => [node.body, withItem(known, node.itemAs, item)]);
    }
    case "workflow": {
      const input = fill(projectionTemplate(node.input), known);
      return [[node.workflow.steps, isObject(input) ? input : {}]];
    }
    default:
      return [];
  }
}

function knownAfter(step: Node, known: Known): Known {
  const nodes = withInner(step);
  // Such code may write any key.
  if (nodes.some((node) => node.node === "code" && node.as === undefined)) return {};
  return { ...known, ...Object.fromEntries(nodes.flatMap(keysWritten).map((key) => [key, null])) };
}

/** In document order, which is the order in which failures count. */
export function filesShown(root: Definition, input: JsonObject): Showing[] {
  const showings: Showing[] = [];
  let followsCall = false;
  let mayHaveEscalated = false;

  function visitStep(node: Node, known: Known, definition: Definition): void {
    // An agent's own call comes before its delegates'.
    const [call] = traitsOf(node).calls(node, definition);
    if (call?.kind === "agent" || call?.kind === "judge") {
      // The batches of a sift run side by side.
      followsCall ||= node.node === "sift";
      for (const file of filesIn(shownBy(node, known)))
        showings.push({ node, ...call, file, followsCall });
    }
    const blocks = blocksRun(node, known);
    followsCall ||= blocks.length > 1;
    const inner = node.node === "workflow" ? node.workflow : definition;
    for (const [block, atStart] of blocks) visitBlock(block, atStart, inner);
  }

  function visitBlock(block: Node[], atStart: Known, definition: Definition): void {
    let known = atStart;
    for (const step of block) {
      if (mayHaveEscalated) return;
      if (step.when === undefined && step.failedAs === undefined)
        visitStep(step, known, definition);
      known = knownAfter(step, known);
      for (const { node, definition: own } of allNodes({ ...definition, steps: [step] })) {
        mayHaveEscalated ||= node.node === "escalate";
        followsCall ||= traitsOf(node).calls(node, own).length > 0;
      }
      // An end node ends only its own workflow.
      if (withInner(step).some(({ node }) => node === "end")) return;
    }
  }

  visitBlock(root.steps, input, root);
  return showings;
}
