// How the commands that run a workflow report its ending.

import { formatTime } from "../base/time.js";
import { plural } from "../base/wording.js";
import type { OpenQuestion, RunResult } from "../protocol/outcome.js";
import type { Usage } from "../protocol/usage.js";
import { formatCaching, formatCost, formatTokens } from "../runs/tree/describe.js";
import { EXIT, inform, print, printJson } from "./output.js";

export function formatUsage(usage: Usage): string {
  const caching = formatCaching(usage);
  return [
    plural(usage.agentSessions, "agent session"),
    plural(usage.judgeRequests, "judge request"),
    plural(usage.reviews, "review"),
    usage.toolCalls > 0 ? plural(usage.toolCalls, "tool call") : "",
    formatTokens(usage) + (caching && ` (${caching})`),
    formatCost(usage),
  ]
    .filter(Boolean)
    .join(", ");
}

export function describeError({ code, address, message }: NonNullable<RunResult["error"]>): string {
  return `${code}${address && ` at ${address}`}: ${message}`;
}

export function describeEscalation({
  address,
  reason,
}: NonNullable<RunResult["escalation"]>): string {
  return `Escalated at ${address}: ${reason}`;
}

export function describeQuestion({ address, question, state, out, dueAt }: OpenQuestion): string {
  const shown = state === undefined ? "" : `\n${JSON.stringify(state, null, 2)}`;
  const due = dueAt === undefined ? "" : `\nIt expires at ${formatTime(dueAt)}.`;
  const details = `${shown}\nThe answer's schema: ${JSON.stringify(out)}${due}`;
  return `${address}: ${question}${details.replaceAll("\n", "\n  ")}`;
}

export function reportResult(result: RunResult, { json }: { json?: boolean }): void {
  const { runId, status, output, error, escalation, questions = [], usage } = result;
  process.exitCode = EXIT[status];
  if (json) {
    printJson(result);
    return;
  }
  if (typeof output === "string") print(output);
  else if (output !== undefined) printJson(output);
  if (error) inform(describeError(error));
  if (escalation) print(describeEscalation(escalation));
  for (const question of questions) print(describeQuestion(question));
  const until =
    result.wakeAt === undefined || questions.length > 0
      ? ""
      : ` until ${formatTime(result.wakeAt)}`;
  inform(
    `${result.terminated ? "terminated" : status}${until}: ${formatUsage(usage)} (run ${runId})`,
  );
}
