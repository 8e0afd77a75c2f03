import type { Command } from "commander";
import { DocketError } from "../../base/errors.js";
import type { JsonObject } from "../../base/json.js";
import { authorOffers } from "../../mcp/author.js";
import { answerOffer, type Runner } from "../../mcp/runs.js";
import { loadWorkflows, workflowOffer } from "../../mcp/workflows.js";
import { toolNames } from "../../runtime/host-tools.js";
import { mergeBudget } from "../../runtime/meter.js";
import { addBudgetFlag, readBudget } from "../budget.js";
import { withJournal, workspaceOf } from "../home.js";
import { addHostFlags, type HostFlags, modelsOf, openHost } from "../host.js";
import { reserveStdout } from "../output.js";
import { settingsOf } from "../settings.js";
import { cancelOnSignals } from "../signals.js";

interface Flags extends HostFlags {
  author?: boolean;
  budget?: string[];
}

async function hostToolNames(flags: Flags): Promise<string[]> {
  const host = await openHost(flags, { defaultWorkspace: workspaceOf("unused") });
  await host.close();
  return toolNames(host);
}

async function mcp(paths: string[], flags: Flags, command: Command): Promise<void> {
  if (paths.length === 0 && !flags.author) {
    throw new DocketError("invalid_usage", "Name the workflows to serve, or pass --author.");
  }
  reserveStdout();
  const workflows = await loadWorkflows(paths);
  const budget = readBudget(flags.budget);
  // A bad limit or host is the user's to fix now, and not the client's to find later.
  mergeBudget({}, budget);
  const { serve } = await import("../../mcp/server.js");
  await withJournal(async (journal) => {
    const runner: Runner = {
      journal,
      budget,
      models: modelsOf(flags),
      settings: settingsOf(flags) as JsonObject,
      openHost: (definition, runId) =>
        openHost(flags, { definition, defaultWorkspace: workspaceOf(runId, journal.directory) }),
    };
    for (const { definition } of workflows)
      await (await runner.openHost(definition, "unused")).close();
    const offers = [
      ...workflows.map((workflow) => workflowOffer(workflow, runner)),
      answerOffer(runner),
      ...(flags.author ? authorOffers(runner, await hostToolNames(flags)) : []),
    ];
    await serve(offers, command.parent?.version() ?? "", cancelOnSignals().signal);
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
