import type { Failure } from "../base/errors.js";
import type { Json } from "../base/json.js";
import type { Definition, MapNode } from "../language/definition.js";
import type { StateView } from "../language/state-paths.js";
import type { Call, Reply } from "../protocol/calls.js";
import type { NodeEvent } from "../protocol/events.js";
import type { Models, ToolDefinition } from "../protocol/host.js";
import type { OpenQuestion } from "../protocol/outcome.js";
import type {
  CodeRequest,
  CodeResult,
  ScriptProgress,
  ScriptSession,
} from "../protocol/sandbox.js";
import type { Cancellation } from "./cancellation.js";
import type { Context } from "./frame.js";
import type { Slots } from "./slots.js";
import type { State } from "./state.js";

/** A loop's pause after a round. `ms` is 0 without `every`: a chance to let other work run. */
interface Wait {
  address: string;
  round: number;
  ms: number;
}

/** One execution of a wait node. `for` counts from the first time that a run comes to it. */
export interface Timer {
  address: string;
  /** The node's label with its parents'. */
  node: string;
  until: { for: string } | { at: number };
}

/** An item's result, or its failure if the map collects those. */
export type ItemOutcome = Json | Failure;

/** Some of a map's items in a row, with all that it takes to run them. */
export interface Slice {
  node: MapNode;
  /** The definition whose schemas and agents the map uses. */
  definition: Definition;
  /** The map's label with its parents'. */
  name: string;
  address: string;
  state: State;
  caught: boolean;
  items: Json[];
  /** The index of the first of them in the whole list. */
  from: number;
}

/** Where a node runs, and whether something further out takes its failure. */
type Site = Pick<Call, "address" | "caught">;

/** A sandbox for one session's scripts, which is told the address of the `eval` call behind each. */
export interface Scripts extends Omit<ScriptSession, "start"> {
  start(code: string, cancellation: Cancellation, address: string): Promise<ScriptProgress>;
}

/** The engine's only way to the world. Given the same answers, it asks the same things again. */
export interface Port {
  /**
   * Gives a reply of the right shape, which is never changed afterwards. Otherwise it throws a
   * `Failure` with no address, `Waiting` or `Cancelled`. While a question waits for its answer, the
   * port may lend out the slot that its branch has among `slots`.
   */
  call<C extends Call>(call: C, cancellation: Cancellation, slots?: Slots): Promise<Reply<C>>;
  /** Other work goes on while the code runs. Throws `Cancelled` as soon as it is cancelled. */
  runCode(request: CodeRequest, cancellation: Cancellation, site: Site): Promise<CodeResult>;
  openScript(state: Json): Scripts;
  wait(wait: Wait, cancellation: Cancellation): Promise<void>;
  /** Resolves once the time has come, or throws `Waiting` for the run to be resumed then. */
  waitUntil(timer: Timer, context: Pick<Context, "cancellation" | "slots">): Promise<void>;
  /** Called before a round of checks. Throws if the budget has no room for it. */
  countReview(address: string, round: number): void;
  /** Absent when nobody listens, which spares the engine from building events. */
  emit?(event: NodeEvent): void;
  /** Shown the state that each node starts with. `node` is its label with its parents'. */
  beforeNode?(node: string, address: string, state: StateView): void;
  /**
   * Offers the port all of a map's items, to be run elsewhere with `interpretSlice`. It gives or
   * throws what that would for the whole list, or declines with undefined.
   */
  takeItems?(whole: Slice, context: Context): Promise<ItemOutcome[]> | undefined;
  /** How the host describes a tool. */
  describeTool(name: string): ToolDefinition;
  /** The names of the host's tools, for an agent that is given a whole MCP server. */
  toolNames?(): string[];
  /**
   * What an earlier walk found when it checked the arguments of the tool call here. That holds,
   * whatever the tool's parameters are now.
   */
  earlierCheck?(site: Site): { problem?: string } | undefined;
  /**
   * Told that the nodes at these addresses are given up, however far each of them got. Gives a
   * question for each side effect inside them whose outcome is unknown.
   */
  abandon?(addresses: string[]): Promise<OpenQuestion[]>;
  models: Models;
  /** Whether to make one call at a time, in document order. */
  serial: boolean;
}
