// One v2 node often becomes several of ours. A draft gathers them, in the order in which they run.
import type { Diagnostic, Within } from "../../base/diagnostic.js";
import type { Path } from "../../base/json.js";
import { quote } from "../../base/wording.js";
import type * as V2 from "../../generated/agentrun.js";
import type { Node, WorkflowDocument } from "../../generated/workflow.js";
import { keyInCode, literal } from "./javascript.js";
import type { Names } from "./names.js";
import type { Origins } from "./origins.js";

/** What a conversion gives besides the document. Paths are those of the v2 file. */
export interface Notes {
  origins: Origins;
  report(
    severity: Diagnostic["severity"],
    code: string,
    message: string,
    at: Path,
    within?: Within,
  ): void;
}

/** What the nodes of one document share. */
export interface Conversion extends Notes {
  document: V2.AgentRunDocument;
  schemas: NonNullable<WorkflowDocument["schemas"]>;
  names: Names;
  block(node: V2.Node, at: Path): Node[];
  child(document: V2.AgentRunDocument, at: Path): WorkflowDocument;
}

type Unlabelled<Kind = Node> = Kind extends Node ? Omit<Kind, "label"> : never;

export function withoutUndefined<T extends object>(object: T): T {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined)) as T;
}

export class Draft {
  readonly nodes: Node[] = [];

  constructor(
    readonly conversion: Conversion,
    readonly label: string,
    readonly at: Path,
  ) {}

  /** A draft for another block that the same v2 node needs, such as the body of a loop. */
  inner(): Draft {
    return new Draft(this.conversion, this.label, this.at);
  }

  /** Converts the v2 node that is written at these steps from this one. */
  block(node: V2.Node, ...steps: Path): Node[] {
    return this.conversion.block(node, [...this.at, ...steps]);
  }

  /** Adds the node that takes the v2 node's label. */
  own(fields: Unlabelled): void {
    this.#add(this.label, fields, []);
  }

  /** Adds a node that does the work of one `field` of the v2 node. */
  extra(role: string, field: Path, fields: Unlabelled): void {
    this.#add(this.conversion.names.newLabel(`${this.label}-${role}`), fields, field);
  }

  scratchKey(role: string): string {
    return this.conversion.names.newScratchKey(`${this.label}_${role}`);
  }

  /** Adds code, and gives the scratch key that holds its value. */
  compute(role: string, field: Path, code: string): string {
    const as = this.scratchKey(role);
    this.extra(role, field, { node: "code", code, as });
    return as;
  }

  /** Adds code that sets a key, even one that `as` could not name, to an expression over `s`. */
  write(role: string, key: string, expression: string): void {
    const fields = key.includes(".")
      ? { code: `s => ({ ${literal(key)}: ${expression} })` }
      : { code: `s => (${expression})`, as: key };
    this.extra(role, ["as"], { node: "code", ...fields });
  }

  /**
   * Has `add` write a value that is meant for `key`. It goes by way of a scratch key if `as` cannot
   * name `key`, or if `detour` asks that the old value stay readable until `add`'s nodes are done.
   */
  writing(key: string, add: (as: string) => void, detour = false): void {
    const as = detour || key.includes(".") ? this.scratchKey("value") : key;
    add(as);
    if (as !== key) this.write("keep", key, keyInCode(as));
  }

  error(code: string, message: string, field: Path, within?: Within): void {
    this.conversion.report("error", code, message, [...this.at, ...field], within);
  }

  /** Refuses something that only AgentRun's own host can do. */
  unsupported(what: string, advice: string, field: Path, within?: Within): void {
    this.error("unsupported", `${what} has no counterpart in Docket. ${advice}`, field, within);
  }

  /** Warns that a field has no effect here. */
  drop(field: string, consequence: string): void {
    const message = `${quote(field)} ${consequence}`;
    this.conversion.report("warning", "dropped-hint", message, [...this.at, field], { key: true });
  }

  #add(label: string, { node: kind, ...fields }: Unlabelled, field: Path): void {
    const node = withoutUndefined({ node: kind, label, ...fields }) as Node;
    this.conversion.origins.set(node, [...this.at, ...field]);
    this.nodes.push(node);
  }
}
