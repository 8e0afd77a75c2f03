// Tools for workflows that the calling agent writes itself. `parse` lets them name no file.

import { diagnose, WorkflowError } from "../base/diagnostic.js";
import type { JsonObject } from "../base/json.js";
import { listOf } from "../base/wording.js";
import { plan } from "../check/bounds/plan.js";
import type { Budget } from "../generated/workflow.js";
import { NODE_KINDS } from "../language/kinds.js";
import { allNodes } from "../language/nodes.js";
import type { Workflow } from "../language/workflow.js";
import { parse } from "../runtime/load.js";
import type { Offer } from "./offer.js";
import { type Runner, resultSchema, startRun } from "./runs.js";

/** Nobody reads these workflows before they run, so they are bounded even if the host sets no budget. */
const DEFAULT_BUDGET: Budget = { agentTurns: 200, judgeRequests: 1_000, toolCalls: 1_000 };

const AUTHORED_KINDS = NODE_KINDS.filter((kind) => kind !== "script");

const PRIMER = `Checks a Docket workflow without running it, and lists its mistakes by line. For example:

version: 1
name: summaries
steps:
  - node: map
    label: summaries
    items: "{texts}"
    maxItems: 20
    body: { node: agent, label: summary, instructions: Summarize this., state: [item] }
result: "{summaries}"

The kinds of node are ${listOf(AUTHORED_KINDS, "and")}. This server's resources state the whole language.`;

function parameters(others: Record<string, object> = {}): Offer["tool"]["inputSchema"] {
  const workflow = {
    anyOf: [{ type: "string" }, { type: "object" }],
    description: "The workflow, as YAML or JSON text or as an object. It cannot refer to files.",
  };
  return {
    type: "object",
    required: ["workflow"],
    additionalProperties: false,
    properties: { workflow, ...others },
  };
}

/** A script runs with all the server's rights, so the client may not write one. */
async function workflowOf(args: JsonObject): Promise<Workflow> {
  const workflow = await parse(args.workflow as string | object);
  const message = "A workflow that is given over MCP cannot have a script node. Use a code node.";
  const scripts = allNodes(workflow.definition).filter(({ node }) => node.node === "script");
  if (scripts.length === 0) return workflow;
  throw new WorkflowError(
    scripts.map(({ node: { position } }) => {
      const place = { ...position, endLine: position.line, endColumn: position.column + 1 };
      return diagnose("error", "script-not-allowed", message, place);
    }),
  );
}

/** `tools` are the names of the host's tools, which the author cannot otherwise know. */
export function authorOffers(runner: Runner, tools: readonly string[]): Offer[] {
  const budget = { ...DEFAULT_BUDGET, ...runner.budget };
  const annotations = { readOnlyHint: true };
  const validate: Offer = {
    tool: { name: "validate", description: PRIMER, inputSchema: parameters(), annotations },
    async call(args) {
      try {
        return { result: { valid: true, diagnostics: (await workflowOf(args)).diagnostics } };
      } catch (error) {
        if (!(error instanceof WorkflowError)) throw error;
        return { result: { valid: false, diagnostics: error.diagnostics } };
      }
    },
  };
  const bounds: Offer = {
    tool: {
      name: "plan",
      description:
        "Gives the fewest and the most calls that a Docket workflow can make, without running it. Null is unbounded.",
      inputSchema: parameters(),
      annotations,
    },
    call: async (args) => ({ result: plan(await workflowOf(args)) }),
  };
  const run: Offer = {
    tool: {
      name: "run",
      description: `Checks and runs a Docket workflow. It may use these tools: ${tools.join(", ") || "none"}. Its budget is at most ${JSON.stringify(budget)}.`,
      inputSchema: parameters({ input: { type: "object", description: "The workflow's input." } }),
      outputSchema: resultSchema({ schemas: {} }),
    },
    call: async (args, request) =>
      startRun({ ...runner, budget }, await workflowOf(args), args.input ?? {}, request),
  };
  return [validate, bounds, run];
}
