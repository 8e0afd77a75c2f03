import type { JsonSchema } from "../../base/json.js";
import type { Agent } from "../../language/agents.js";

/** An agent, together with what its session must give. */
export interface Role extends Agent {
  out?: JsonSchema;
  /** Set when another agent started it. */
  delegated?: true;
}
