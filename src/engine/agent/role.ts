import type { JsonSchema } from "../../base/json.js";
import type { Agent, Approval } from "../../language/agents.js";

/** An agent, together with what its session must give. */
export interface Role extends Agent {
  out?: JsonSchema;
  /** The node's, which also binds its delegates. */
  approval: Approval;
  /** Set when another agent started it. */
  delegated?: true;
}
