import type { Diagnostic, Place, Within } from "../base/diagnostic.js";
import type { Json, Path } from "../base/json.js";
import type { Assertion, Branch, Definition, Node } from "./definition.js";

/** The parts of a definition that know where they were written. */
export type Part = Definition | Node | Assertion | Branch;

/** Where a field of a part was written: `locate(node, ["state", "topic"], { offset: 4 })`. */
export type Locate = (part: Part, path?: Path, within?: Within) => Place;

/** A definition together with the way back to its text, for reporting. */
export interface Located {
  definition: Definition;
  locate: Locate;
  originOf(part: Part): {
    file: string;
    /** The part's path in that file's document. */
    path: Path;
    /** The part as it stands there, before loading changed it. */
    written: Json | undefined;
    /** Finds a path of that document. */
    locate(path: Path, within?: Within): Place;
  };
}

/** A path of the input that a node fails without, or that a wait takes as its time. */
export interface InputRead {
  path: string[];
  place: Place;
  /** Every run comes to the read. */
  certain: boolean;
  /** It is in a `requires`. */
  required: boolean;
  /** What it holds must be an ISO time. */
  isTime?: true;
}

declare const types: unique symbol;

/** A workflow that loaded without errors. `docket types` writes its type arguments. */
export interface Workflow<Input = object, Output = Json> {
  readonly name: string;
  readonly description?: string;
  /** The absolute path of its file, if it has one. */
  readonly file?: string;
  /** Its warnings. */
  readonly diagnostics: Diagnostic[];
  /** Docket's own form of the workflow. Its shape is not part of the public contract. */
  readonly definition: Definition;
  /** What a run checks its input for. This is not part of the public contract either. */
  readonly inputReads?: InputRead[];
  readonly [types]?: { input: Input; output: Output };
}

export type AnyWorkflow = Workflow<unknown, unknown>;
