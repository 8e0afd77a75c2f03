// What the checker carries along, and gathers, as it walks a document.
import type { Definition, Node, ToolNode } from "../../language/definition.js";
import type { Questions } from "../../language/questions.js";
import type { SchemaReference } from "../../schema/references.js";
import type { KnownTools } from "../known-host.js";
import type { Reporter, Site } from "../reporter.js";
import type { Range, Shape } from "../shape.js";
import type { Scope } from "./scope.js";

/** The nodes around a point of the workflow, innermost first, each with the branch that holds it. */
export interface Ancestry {
  node: Node;
  branch?: string | number;
  outer?: Ancestry;
}

export interface Need {
  path: string[];
  site: Site;
  /** Every run comes to the read. */
  certain: boolean;
}

/** What a walk of one document gathers. */
interface Findings {
  /** Where each key is written. `only` is the node outside which the key does not exist. */
  writers: Map<string, { ancestry: Ancestry; only?: Node }[]>;
  /** Reads of keys that no node has set. They are explained once every writer is known. */
  unset: { read: Read; ancestry?: Ancestry; presumed: boolean; mayBeLost?: boolean }[];
  /** Paths that are presumed to come from the input, and without which a node fails. */
  needs: Need[];
  /** Paths of the input that every run takes as a wait's time. */
  times: Need[];
  /** The output at each point where the workflow can complete. */
  outputs: Shape[];
  /** An escalate or end node has been passed, so no later node is certain to run. */
  mayHaveEnded?: boolean;
  /** A node that has errors may have been meant to set any key. */
  hasLostWrites?: boolean;
  /** The versions of the keys that hold feedback, until something reads them. */
  unread: Set<number>;
}

/** Watches a walk, for those who want to know more of a workflow than its mistakes. */
export interface Observer {
  /** The walk has come to a node, or to one of its fields that read the state. */
  enter?(site: Site, flow: Flow): void;
  leave?(node: Node, flow: Flow): void;
  /** What a tool node passes to its tool. */
  toolArguments?(node: ToolNode, args: Shape): void;
}

/** A walk of one document, at one point of it. */
export interface Flow {
  definition: Definition;
  /** What the `input` schema says of the first state, what a parent passes, and what of that the schema does not list. */
  input: { declared?: Shape; passed: Shape; extra(key: string): Shape };
  tools: KnownTools;
  /** Walks a block, and gives its last node's value. */
  block(nodes: Node[], flow: Flow): Shape | undefined;
  report: Reporter;
  scope: Scope;
  ancestry?: Ancestry;
  findings: Findings;
  /** How many items each map, pick and sift may get, in the children too. */
  lengths: Map<Node, Range>;
  /** The shape of a schema's values. Unknown if the schema has errors. */
  shapeOf(reference: SchemaReference): Shape;
  /** The questions of a judge's schema, unless it has errors. */
  questionsOf(reference: SchemaReference): Questions | undefined;
  /** Walks a child workflow. `given` is what its parent passes. */
  child(definition: Definition, given: Shape): { input?: Shape; output: Shape; needs: Need[] };
  /** A look ahead at what a round writes. It reports nothing and takes nothing from the state. */
  lookahead?: boolean;
  observer?: Observer;
}

export interface Read {
  path: string[];
  site: Site;
  /** Where each step is written within the site's text. */
  offsets: number[];
  /** How many steps must give something for the node not to fail. */
  needed: number;
  /** How many steps the author takes for granted. The rest are written as possibly absent. */
  expected: number;
  /** Whether a null at the last needed step is as bad as nothing. */
  refusesNull?: boolean;
  /** The read is part of a condition, where a wrong key may only make it false. */
  inCondition?: boolean;
  /** How to say here that the path may be absent. Without it, that is not warned of. */
  advice?: string;
}
