// Keeps the conversion's scratch keys out of whatever takes the state as a whole. No node can
// remove a key, so wherever one may be set, code makes a copy without them to be used instead.

import { isObject, type Json } from "../../base/json.js";
import type { Block, CodeNode, Node } from "../../generated/workflow.js";
import { keysRead, tryParseCode } from "../../language/code.js";
import { type Conversion, Draft } from "./draft.js";
import { literal, stateFunction } from "./javascript.js";
import { WHOLE_STATE } from "./reads.js";

/** The conversion writes every block as a list. */
const listed = (block: Block) => block as Node[];

/** The blocks of a node whose writes leave it. */
function openBlocks(node: Node): Node[][] {
  if (node.node === "router") return Object.values(node.branches).map(({ body }) => listed(body));
  if (node.node === "parallel") return node.branches.map(listed);
  if (node.node === "loop" || node.node === "group") return [listed(node.body)];
  return node.node === "agent" && node.verify ? [node.verify.checks as Node[]] : [];
}

function leavesScratch(node: Node, prefix: string): boolean {
  const keys = ["as" in node && node.as, node.node === "map" && node.itemErrorsAs];
  return (
    keys.some((key) => typeof key === "string" && key.startsWith(prefix)) ||
    openBlocks(node).some((block) => block.some((inner) => leavesScratch(inner, prefix)))
  );
}

/** An expression over `s`. */
function withoutScratch({ names }: Conversion, keepsAnswers = true): string {
  const test = `!key.startsWith(${literal(names.scratchPrefix)})${keepsAnswers ? "" : ' && !key.includes("$")'}`;
  return `Object.fromEntries(Object.entries(s).filter(([key]) => ${test}))`;
}

/** Adds the code that makes the copy, and gives the template that reads it. */
export function cleanState(draft: Draft, keepsAnswers = true): string {
  return `{${draft.compute("state", [], `s => ${withoutScratch(draft.conversion, keepsAnswers)}`)}}`;
}

function cleanShown(state: Json, draft: Draft): Json {
  if (state === WHOLE_STATE) return cleanState(draft);
  // As in the state of a review.
  const isNested = isObject(state) && state.context === WHOLE_STATE;
  return isNested ? { ...state, context: cleanState(draft) } : state;
}

function cleanCode(node: CodeNode, conversion: Conversion): void {
  const code = node.code as string;
  const tree = tryParseCode(code);
  if (!tree || keysRead(tree) || code.includes(conversion.names.scratchPrefix)) return;
  node.code = stateFunction(
    `const state = ${withoutScratch(conversion)};`,
    `return (${code.slice(tree.start, tree.end)})(state);`,
  );
}

/**
 * Changes the block in place. `dirty` is whether the state may hold a scratch key on entry, and
 * the result is whether it may on leaving.
 */
export function hideScratch(block: Node[], dirty: boolean, conversion: Conversion): boolean {
  const { names, origins } = conversion;
  for (const node of block.splice(0)) {
    const draft = () => new Draft(conversion, node.label, origins.get(node) ?? []);
    const leaves = leavesScratch(node, names.scratchPrefix);
    if (dirty && node.node === "code") cleanCode(node, conversion);
    if (dirty && "state" in node && node.state !== undefined) {
      const before = draft();
      node.state = cleanShown(node.state, before);
      block.push(...before.nodes);
    }
    if (node.node === "map") {
      const body = listed(node.body);
      const end = draft();
      if (hideScratch(body, dirty, conversion) && node.result === WHOLE_STATE) {
        node.result = cleanState(end);
      }
      body.push(...end.nodes);
    }
    // A loop's later rounds see what its earlier ones left, and a branch or a check sees `as`.
    const ownKey = "as" in node && node.as?.startsWith(names.scratchPrefix) === true;
    const inside = dirty || ownKey || (node.node === "loop" && leaves);
    for (const inner of openBlocks(node)) hideScratch(inner, inside, conversion);
    block.push(node);
    dirty ||= leaves;
  }
  return dirty;
}
