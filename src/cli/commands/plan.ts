import type { Command } from "commander";
import { formatDiagnostic, formatPosition } from "../../base/diagnostic.js";
import { analyseFile } from "../../check/analyse.js";
import { type Bounds, type Plan, plan } from "../../check/bounds/plan.js";
import type { Budget } from "../../generated/workflow.js";
import { COUNTS, type Count } from "../../protocol/usage.js";
import { toWorkflow } from "../../runtime/load.js";
import { inform, print, printJson } from "../output.js";
import { formatTable } from "../table.js";

const HEADINGS: Record<Count, string> = {
  agentSessions: "sessions",
  agentTurns: "turns",
  judgeRequests: "judge requests",
  reviews: "reviews",
  toolCalls: "tool calls",
};

function formatRange({ min, max }: Bounds[Count]): string {
  if (max === null) return `${min} or more`;
  return min === max ? String(min) : `${min} to ${max}`;
}

function formatBounds(bounds: Plan): string {
  const row = (name: string, made: Bounds) => [
    name,
    ...COUNTS.map((count) => formatRange(made[count])),
  ];
  return formatTable([
    ["node", ...COUNTS.map((count) => HEADINGS[count])],
    ...bounds.nodes.map((node) =>
      row(node.label, node).map((cell, column) => (column > 0 && cell === "0" ? "-" : cell)),
    ),
    row("whole run", bounds),
  ]);
}

function formatBudget(budget: Budget = {}): string {
  return Object.entries(budget)
    .map(([field, limit]) => `${field} ${limit}`)
    .join(", ");
}

async function printPlan(file: string, { json }: { json?: boolean }): Promise<void> {
  const analysis = analyseFile(file);
  const workflow = toWorkflow(analysis, file);
  const { diagnostics } = workflow;
  const bounds = plan(workflow);
  for (const diagnostic of analysis.diagnostics) inform(formatDiagnostic(diagnostic));
  if (json) return printJson({ ...bounds, diagnostics });
  print(formatBounds(bounds));
  const budget = formatBudget(workflow.definition.budget);
  if (budget) print(`\nThe table leaves out the budget, which may stop a run sooner: ${budget}.`);
  if (bounds.unbounded.length > 0) print("\nUnbounded:");
  for (const open of bounds.unbounded) print(`  ${formatPosition(open)} ${open.message}`);
}

export function register(program: Command): void {
  program
    .command("plan")
    .description("show the fewest and the most calls that a run can make")
    .argument("<file>", "a workflow file")
    .option("--json", "print { min, max } for each count, in total and for each node")
    .action(printPlan);
}
