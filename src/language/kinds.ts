// What each kind of node holds, reads, writes and calls. Whatever walks a definition without running
// it asks this table, through `nodes.ts` and `reads.ts`.
import type { Path } from "../base/json.js";
import type * as Written from "../generated/workflow.js";
import { agentOf, isHostTool } from "./agents.js";
import type { AgentNode, Branch, Definition, Node, Review } from "./definition.js";

interface Block {
  /** Where it is written in its node, such as `["branches", "refund", "body"]`. */
  path: Path;
  nodes: Node[];
  /** Set on a router's blocks, of which only one runs. */
  branch?: Branch & { name: string };
}

/** How a field names parts of the state. An `item-template` also sees the item at hand. */
export type Syntax = "template" | "item-template" | "projection" | "condition" | "code" | "path";

/** A call that a node may make. With no `model`, it goes to the host's default. */
type PossibleCall =
  | { kind: "agent" | "judge"; model: string | undefined }
  | { kind: "tool"; tool: string }
  | { kind: "script"; interpreter: string }
  | { kind: "ask" };

interface Kind<N> {
  /** The blocks of its own workflow that it holds. */
  blocks(node: N): Block[];
  /** The checks that it runs, in rounds. */
  review(node: N): Review | undefined;
  /** Whether the addresses of the nodes inside it start with its own. */
  prefixesAddresses: boolean;
  /** Whether an end node may stand inside it. Not where inner work is still to be merged or reviewed. */
  allowsEnd: boolean;
  /** Its fields that read the state, besides `when` and `requires`. */
  reads: { [Field in keyof N]?: Syntax };
  /** The key of its value, if it has one. */
  value(node: N): string | undefined;
  /** The other keys that it names and writes, besides `failedAs`. */
  writes(node: N): (string | undefined)[];
  /** Its own calls, and not those of the nodes inside it. */
  calls(node: N, definition: Definition): PossibleCall[];
}

const none = (): never[] => [];
const nothing = (): undefined => undefined;
const asOrLabel = (node: { as?: string; label: string }): string => node.as ?? node.label;
const body = (node: { body: Node[] }): Block[] => [{ path: ["body"], nodes: node.body }];
const judgeCall = ({ model }: { model?: string }): PossibleCall[] => [{ kind: "judge", model }];

/** A node with a value, and with no nodes inside. */
const LEAF = {
  blocks: none,
  review: nothing,
  prefixesAddresses: true,
  allowsEnd: false,
  value: asOrLabel,
  writes: none,
};

/** A node that only runs others. */
const CONTAINER = { review: nothing, reads: {}, value: nothing, writes: none, calls: none };

function agentCalls(node: AgentNode, definition: Definition): PossibleCall[] {
  const agent = agentOf(node, definition);
  return [agent, ...agent.delegates].flatMap(({ model, tools }): PossibleCall[] => [
    { kind: "agent", model },
    ...tools.filter(isHostTool).map((tool) => ({ kind: "tool" as const, tool })),
  ]);
}

/** With the schema's kinds, so that one which is new there must be added here and to `Node`. */
type KindName = Written.Node["node"] | Node["node"];

const KINDS: { [Name in KindName]: Kind<Extract<Node, { node: Name }>> } = {
  invalid: { ...LEAF, reads: {}, calls: none },
  code: { ...LEAF, reads: { code: "code" }, calls: none },
  judge: { ...LEAF, reads: { state: "projection" }, calls: judgeCall },
  agent: {
    ...LEAF,
    review: (node) => node.verify,
    reads: { state: "projection" },
    calls: agentCalls,
  },
  router: {
    ...CONTAINER,
    blocks: (node) =>
      Object.entries(node.branches).map(([name, branch]) => ({
        path: ["branches", name, "body"],
        nodes: branch.body,
        branch: { ...branch, name },
      })),
    prefixesAddresses: false,
    allowsEnd: true,
    reads: { state: "projection", value: "template" },
    value: (node) => node.as,
    calls: (node) => (node.value === undefined ? judgeCall(node) : []),
  },
  parallel: {
    ...CONTAINER,
    blocks: (node) => node.branches.map((nodes, index) => ({ path: ["branches", index], nodes })),
    prefixesAddresses: false,
    allowsEnd: false,
  },
  verify: {
    ...CONTAINER,
    blocks: body,
    review: (node) => node,
    prefixesAddresses: true,
    allowsEnd: false,
  },
  map: {
    ...CONTAINER,
    blocks: body,
    prefixesAddresses: true,
    allowsEnd: false,
    reads: { items: "template", result: "item-template" },
    value: asOrLabel,
    writes: (node) => [node.itemErrorsAs],
  },
  loop: {
    ...CONTAINER,
    blocks: body,
    prefixesAddresses: true,
    allowsEnd: true,
    reads: { until: "condition" },
    value: (node) => node.as,
  },
  group: { ...CONTAINER, blocks: body, prefixesAddresses: false, allowsEnd: true },
  escalate: { ...LEAF, reads: { reason: "template" }, value: nothing, calls: none },
  ask: {
    ...LEAF,
    reads: { question: "template", state: "projection", default: "template" },
    calls: () => [{ kind: "ask" }],
  },
  tool: { ...LEAF, reads: { args: "template" }, calls: ({ tool }) => [{ kind: "tool", tool }] },
  workflow: { ...LEAF, reads: { input: "projection" }, calls: none },
  pick: {
    ...LEAF,
    reads: { state: "projection", items: "template", describe: "item-template" },
    calls: judgeCall,
  },
  sift: {
    ...LEAF,
    reads: { state: "projection", items: "template", describe: "item-template" },
    calls: judgeCall,
  },
  script: {
    ...LEAF,
    reads: { state: "projection" },
    calls: (node) => [{ kind: "script", interpreter: node.with }],
  },
  wait: { ...LEAF, reads: { at: "template" }, value: nothing, calls: none },
  end: { ...LEAF, reads: { result: "template", error: "template" }, value: nothing, calls: none },
};

/** The kinds that a document may name. */
export const NODE_KINDS = (Object.keys(KINDS) as Node["node"][]).filter(
  (kind) => kind !== "invalid",
);

export function traitsOf<N extends Node>({ node }: Pick<N, "node">): Kind<N> {
  return KINDS[node] as unknown as Kind<N>;
}

/** A function for every kind, so that the type checker points at a table which lacks a new one. */
export type ByKind<Result, Extra extends unknown[] = []> = {
  [N in Node as N["node"]]: (node: N, ...extra: Extra) => Result;
};

export function byKind<Result, Extra extends unknown[]>(
  table: ByKind<Result, Extra>,
  node: Node,
  ...extra: Extra
): Result {
  return (table[node.node] as (node: Node, ...extra: Extra) => Result)(node, ...extra);
}
