import type { Command } from "commander";
import { DocketError } from "../../base/errors.js";
import type { Definition } from "../../language/definition.js";
import { authorOffers } from "../../mcp/author.js";
import { answerOffer, type Runner } from "../../mcp/runs.js";
import { loadWorkflows, workflowOffer } from "../../mcp/workflows.js";
import { toolNames } from "../../runtime/host-tools.js";
import { mergeBudget } from "../../runtime/meter.js";
import { addBudgetFlag, readBudget } from "../budget.js";
import { withJournal, workspaceOf } from "../home.js";
import { addHostFlags, type HostFlags, loadDotenv, openRunHost } from "../host.js";
import { reserveStdout } from "../output.js";
import { openCliRuns } from "../runs.js";
import { cancelOnSignals } from "../signals.js";

interface Flags extends HostFlags {
  author?: boolean;
  budget?: string[];
}

async function hostToolNames(flags: Flags, definition?: Definition): Promise<string[]> {
  const { host } = await openRunHost(flags, {
    definition,
    defaultWorkspace: workspaceOf("unused"),
  });
  await host.close();
  return toolNames(host);
}

async function mcp(paths: string[], flags: Flags, command: Command): Promise<void> {
  if (paths.length === 0 && !flags.author) {
    throw new DocketError("invalid_usage", "Name the workflows to serve, or pass --author.");
  }
  reserveStdout();
  const workflows = await loadWorkflows(paths);
  if (flags.host !== undefined) loadDotenv(flags, workflows[0]?.definition);
  const budget = readBudget(flags.budget);
  // A bad limit or host is the user's to fix now, and not the client's to find later.
  mergeBudget({}, budget);
  const { serve } = await import("../../mcp/server.js");
  await withJournal(async (journal) => {
    const runs = openCliRuns(journal, flags, { recover: false, settings: { mcp: true } });
    const runner: Runner = { runs, budget };
    for (const { definition } of workflows) await hostToolNames(flags, definition);
    const offers = [
      ...workflows.map((workflow) => workflowOffer(workflow, runner)),
      answerOffer(runner),
      ...(flags.author ? authorOffers(runner, await hostToolNames(flags)) : []),
    ];
    await serve(offers, command.parent?.version() ?? "", cancelOnSignals().signal);
    await runs.close();
  });
}

export function register(program: Command): void {
  const command = program
    .command("mcp")
    .description("serve workflows as tools, over MCP on stdio")
    .argument("[path...]", "workflow files, or folders that hold them")
    .option("--author", "also let the client validate, plan and run workflows that it writes");
  addBudgetFlag(addHostFlags(command)).action(mcp);
}
