// The server's runs: starting one, answering one, and what the client is told of either.

import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { DocketError } from "../base/errors.js";
import { isObject, type Json, type JsonObject, mapValues } from "../base/json.js";
import { quote } from "../base/wording.js";
import type { Budget } from "../generated/workflow.js";
import type { Definition } from "../language/definition.js";
import type { Workflow } from "../language/workflow.js";
import type { RunResult } from "../protocol/outcome.js";
import type { LocalRuns } from "../runs/local-runs.js";
import { readInput } from "../runtime/run.js";
import { mapSchema, selfContained } from "../schema/references.js";
import { refuseApprovals } from "./approvals.js";
import { checkNamedFiles } from "./files.js";
import type { Offer, Request } from "./offer.js";

export interface Runner {
  /** It marks the runs that it starts with the setting `mcp`. */
  runs: LocalRuns;
  /** The most that any one run may use. A workflow's own budget can only lower it. */
  budget: Budget;
}

type Reply = Awaited<ReturnType<Offer["call"]>>;

/** The schema of what every tool that runs a workflow returns. */
export function resultSchema({
  output,
  schemas,
}: Pick<Definition, "output" | "schemas">): NonNullable<Tool["outputSchema"]> {
  const own = output === undefined ? {} : selfContained(output, schemas);
  const nested = mapSchema(isObject(own) ? own : {}, (part) =>
    typeof part.$ref === "string"
      ? { ...part, $ref: part.$ref.replace(/^#/, "#/properties/output") }
      : part,
  );
  return {
    type: "object",
    required: ["runId", "status"],
    properties: {
      runId: { type: "string" },
      status: { type: "string", enum: ["complete", "escalated", "waiting", "failed", "cancelled"] },
      output: nested as JsonObject,
      escalation: { type: "object", description: "Why a person must take over." },
      questions: {
        type: "array",
        items: { type: "object" },
        description:
          "What the run waits for. Settle them with the answer tool, except for approvals.",
      },
      wakeAt: {
        type: "number",
        description:
          "When the answer tool can take the run further with no answers, in ms since 1970.",
      },
      error: { type: "object" },
      usage: { type: "object" },
    },
  };
}

/** The state stays in the journal: keeping it out of the caller's context is the point. */
function replyOf({ state, ...result }: RunResult): Reply {
  return { result, isError: result.status === "failed" || result.status === "cancelled" };
}

export function startRun(
  runner: Runner,
  workflow: Workflow,
  input: Json,
  request: Request,
): Promise<Reply> {
  const { runs } = runner;
  const { definition } = workflow;
  // The schema's defaults are input too, and may complete a reference.
  checkNamedFiles(runs.journal, readInput(workflow, input));
  const own: Record<string, number | undefined> = { ...definition.budget };
  const budget = mapValues({ ...runner.budget }, (limit, field) =>
    Math.min(limit, own[field] ?? limit),
  );
  return runs.runAttached(workflow, input, { ...request, budget }).then(replyOf);
}

export function answerOffer({ runs }: Runner): Offer {
  const store = runs.journal;
  return {
    tool: {
      name: "answer",
      description:
        "Goes on with a run that is waiting or has failed. Its questions are meant for a person: ask your user unless they have already said. No finished call is made again.",
      inputSchema: {
        type: "object",
        required: ["runId"],
        additionalProperties: false,
        properties: {
          runId: { type: "string" },
          answers: {
            type: "object",
            description: "By each question's address, a value that fits its out schema.",
          },
          retry: {
            type: "array",
            items: { type: "string" },
            description: "Addresses of tool calls of unknown outcome to run again.",
          },
        },
      },
      outputSchema: resultSchema({ schemas: {} }),
    },
    async call(args, request) {
      const { runId, answers, retry } = args as {
        runId: string;
        answers?: JsonObject;
        retry?: string[];
      };
      const { settings } = store.reader(runId).header();
      // The journal is shared with the command line, whose runs are not the client's to read or decide.
      if (!settings?.mcp)
        throw new DocketError("unknown_run", `The run ${quote(runId)} was not started over MCP.`);
      checkNamedFiles(store, answers);
      refuseApprovals(store, runId, { answers, retry });
      return replyOf(
        await runs.resumeAttached(runId, { ...request, answers, retry, decisionsOnly: true }),
      );
    },
  };
}
