import type { Command } from "commander";
import type { Runs } from "../../runs/runs.js";
import { withJournal } from "../home.js";
import { inform, printJson } from "../output.js";
import { openCliRuns } from "../runs.js";
import { withTemporal } from "../temporal.js";

interface Flags {
  temporal?: boolean;
  json?: boolean;
}

async function terminateIn(runs: Runs, runId: string, { json }: Flags): Promise<void> {
  try {
    await runs.terminate(runId);
    const { state, ...stop } = await runs.result(runId);
    if (json) return printJson(stop);
    inform(`Terminated ${runId}.`);
    for (const { address, tool } of stop.questions ?? [])
      inform(`It is not known whether the tool ${tool} at ${address} did its work.`);
  } finally {
    await runs.close();
  }
}

async function terminate(name: string, flags: Flags): Promise<void> {
  if (!flags.temporal) {
    return withJournal((journal) =>
      terminateIn(openCliRuns(journal, {}, { recover: false }), journal.find(name), flags),
    );
  }
  await withTemporal(async (client) => {
    const { findRun } = await import("../../temporal/history.js");
    const { openRuns } = await import("../../temporal/runs.js");
    const { workflowId } = await findRun(client, name);
    await terminateIn(await openRuns({ client }), workflowId, flags);
  });
}

export function register(program: Command): void {
  program
    .command("terminate")
    .description("end a run for good, wherever it is running")
    .argument("<run>", "its id, the start of its id, or last")
    .option("--temporal", "the run is on Temporal")
    .option("--json", "print how it ended")
    .action(terminate);
}
