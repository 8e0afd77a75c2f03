import { randomBytes } from "node:crypto";
import type { Command } from "commander";
import { hostResponder } from "../../runtime/host-responder.js";
import { load } from "../../runtime/load.js";
import { runWith } from "../../runtime/run.js";
import { findScenario } from "../../testing/find.js";
import { createScript } from "../../testing/script.js";
import { workspaceOf } from "../home.js";
import { addHostFlags, type HostFlags, modelsOf, openHost } from "../host.js";
import { collect, type InputFlags, readInput } from "../input.js";
import { startProgress } from "../progress.js";
import { reportResult } from "../result.js";

interface Flags extends HostFlags, InputFlags {
  scenario?: string;
  runId?: string;
  json?: boolean;
  quiet?: boolean;
}

async function run(file: string, flags: Flags): Promise<void> {
  const workflow = await load(file);
  const { definition } = workflow;
  const scenario = flags.scenario === undefined ? undefined : findScenario(file, flags.scenario);
  const input = await readInput(flags, definition, scenario?.input);
  const { runId = randomBytes(6).toString("hex") } = flags;
  const opened = scenario
    ? undefined
    : await openHost(flags, { definition, defaultWorkspace: workspaceOf(runId) });
  const progress = startProgress(flags);
  try {
    const responder = scenario ? createScript(scenario) : hostResponder(opened?.host ?? {});
    const result = await runWith(responder, workflow, input, {
      runId,
      models: modelsOf(flags),
      onEvent: progress.onEvent,
    });
    progress.stop();
    reportResult(result, flags);
  } finally {
    await opened?.close();
  }
}

export function register(program: Command): void {
  const command = program
    .command("run")
    .description("run a workflow")
    .argument("<file>", "the workflow")
    .option("--input <file>", "the input, as JSON or YAML; - reads standard input")
    .option("--set <key=value>", "set one key of the input (repeatable)", collect)
    .option(
      "--scenario <name>",
      "take the input and the replies from a scenario beside the workflow",
    )
    .option("--run-id <id>", "name the run");
  addHostFlags(command)
    .option("--json", "print the whole result")
    .option("--quiet", "show no progress")
    .action(run);
}
