import type { Command } from "commander";
import { COUNTS, type Count } from "../../check/cost.js";
import { type Bounds, type Plan, plan } from "../../check/plan.js";
import { formatDiagnostic, formatPosition } from "../../language/diagnostic.js";
import { load } from "../../runtime/load.js";
import { inform, print, printJson } from "../output.js";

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

function formatTable(bounds: Plan): string {
  const row = (name: string, made: Bounds) => [
    name,
    ...COUNTS.map((count) => formatRange(made[count])),
  ];
  const rows = [
    ["node", ...COUNTS.map((count) => HEADINGS[count])],
    ...bounds.nodes.map((node) =>
      row(node.label, node).map((cell, column) => (column > 0 && cell === "0" ? "-" : cell)),
    ),
    row("whole run", bounds),
  ];
  const widths = rows.reduce(
    (most, cells) => cells.map(({ length }, column) => Math.max(length, most[column] ?? 0)),
    [0],
  );
  return rows
    .map((cells) =>
      cells
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

async function printPlan(file: string, { json }: { json?: boolean }): Promise<void> {
  const workflow = await load(file);
  const { diagnostics } = workflow;
  const bounds = plan(workflow);
  for (const diagnostic of diagnostics) inform(formatDiagnostic(diagnostic));
  if (json) return printJson({ ...bounds, diagnostics });
  print(formatTable(bounds));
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
