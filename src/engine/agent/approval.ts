// Asking a person whether an agent's tool call may run, and what the model is told of the answer.

import type { Json, JsonObject, JsonSchema } from "../../base/json.js";
import { quote } from "../../base/wording.js";
import { approvalQuestionStart } from "../../language/agents.js";
import { approvalAddress } from "../../protocol/addresses.js";
import type { AskCall } from "../../protocol/calls.js";
import type { ToolDefinition } from "../../protocol/host.js";
import type { TaskResult } from "../../protocol/sandbox.js";
import { enforce } from "../../schema/fit.js";
import type { Context, Frame } from "../frame.js";
import type { Role } from "./role.js";

/** This schema and the texts below are in stored requests, so they may not change. */
const ANSWER: JsonSchema = {
  type: "object",
  required: ["approved"],
  additionalProperties: false,
  properties: {
    approved: { type: "boolean", description: "Whether the call may run." },
    args: { type: "object", description: "Arguments to run it with instead." },
    reason: { type: "string", description: "What the agent is told." },
  },
};

export type Verdict = { approved: boolean; args?: JsonObject; reason?: string };

interface ProposedCall {
  tool: ToolDefinition;
  args: Json;
  address: string;
}

/** The person's verdict, or undefined if the deadline passed first. */
export async function askApproval(
  { tool: { name, parameters }, args, address }: ProposedCall,
  { label, approval }: Role,
  frame: Frame,
  context: Context,
): Promise<Verdict | undefined> {
  const question = `${approvalQuestionStart(label)}${quote(name)}?`;
  const details: Partial<AskCall> = {
    address: approvalAddress(address),
    label,
    approves: { name, ...(parameters !== undefined && { parameters }) },
    ...(approval.deadline !== undefined && { deadline: approval.deadline }),
  };
  const request = { question, state: { tool: name, args }, out: ANSWER };
  const reply = await frame.call("ask", request, details, context);
  if (!("value" in reply)) return undefined;
  const verdict = enforce(ANSWER, reply.value, "The answer") as Verdict;
  // An answer in the journal cannot be given again, so a deploy must not make it fail the node.
  const stored = context.port.earlierCheck?.({ address: approvalAddress(address), caught: true });
  if (verdict.approved && verdict.args && !stored)
    enforce(parameters, verdict.args, 'The answer\'s "args"');
  return verdict;
}

const reasonOf = ({ reason }: Verdict): string => (reason ? ` Their reason: ${reason}` : "");

export function refusalOf(verdict: Verdict | undefined): string {
  if (!verdict) return "The call did not run: nobody approved it before the deadline.";
  return `The call did not run: a person refused it.${reasonOf(verdict)}`;
}

/** The result of a call that ran with the person's arguments, and not with the model's. */
export function withEdits(result: TaskResult, verdict: Verdict): TaskResult {
  const { args = {} } = verdict;
  const note = `A person changed the arguments before the call ran.${reasonOf(verdict)}`;
  if ("value" in result) return { value: { note, args, result: result.value } };
  return { error: `${note}\nThe arguments: ${JSON.stringify(args)}\nThe error: ${result.error}` };
}
