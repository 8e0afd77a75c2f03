import type { Command } from "commander";
import { load } from "../../runtime/load.js";
import { newRunId } from "../../runtime/run.js";
import { addRunFlags, type RunFlags, runLocally } from "../foreground.js";
import { withJournal } from "../home.js";
import { modelsOf } from "../host.js";
import { collect, type InputFlags, readInput } from "../input.js";
import { scenarioOf } from "../runs.js";
import { settingsOf } from "../settings.js";
import { checkTemporalFlags, checkTemporalPackages, type TemporalFlags } from "../temporal.js";

interface Flags extends RunFlags, InputFlags, TemporalFlags {
  scenario?: string;
  runId?: string;
  tag?: string[];
  reuse?: string;
  redo?: string[];
}

async function run(file: string, flags: Flags): Promise<void> {
  checkTemporalFlags(flags);
  const workflow = await load(file);
  const { definition } = workflow;
  const scenario = await scenarioOf(file, definition, flags.scenario);
  const input = await readInput(flags, definition, scenario?.input);
  const { runId = newRunId() } = flags;
  const models = { ...scenario?.models, ...modelsOf(flags) };
  if (flags.temporal) {
    checkTemporalPackages();
    const { runOnTemporal } = await import("../temporal-foreground.js");
    const start = {
      runId,
      tags: flags.tag,
      taskQueue: flags.taskQueue,
      models,
      budget: scenario?.budget,
      script: scenario,
    };
    return runOnTemporal(workflow, input, start, flags);
  }
  await withJournal((journal) => {
    const reuse = flags.reuse === undefined ? undefined : journal.find(flags.reuse);
    const fixed = { runId, tags: flags.tag, reuse, redo: flags.redo, models };
    const setup = { runId, definition, flags, scenario, reuse, settings: settingsOf(flags) };
    return runLocally(journal, setup, flags, (runs, options) =>
      runs.runAttached(workflow, input, {
        ...options,
        ...fixed,
        budget: { ...scenario?.budget, ...options.budget },
      }),
    );
  });
}

export function register(program: Command): void {
  const command = program
    .command("run")
    .description("run a workflow")
    .argument("<file>", "the workflow")
    .option("--input <file>", "the input, as JSON or YAML; - reads standard input")
    .option("--set <key=value>", "set one key of the input (repeatable)", collect)
    .option("--file <key=path>", "set one key of the input to a file (repeatable)", collect)
    .option(
      "--scenario <name>",
      "take the input and the replies from a scenario beside the workflow",
    )
    .option("--run-id <id>", "name the run")
    .option("--tag <tag>", "a text to find the run by (repeatable)", collect)
    .option("--reuse <run>", "take an earlier run's replies wherever the request is the same")
    .option("--redo <label>", "with --reuse, make this node's calls anew (repeatable)", collect)
    .option("--temporal", "run it on Temporal, where `docket worker` makes the calls")
    .option("--task-queue <name>", "the workers' task queue (default: docket)")
    .option(
      "--files <folder>",
      "with --temporal, the folder of files that is shared with the workers",
    );
  addRunFlags(command).action(run);
}
