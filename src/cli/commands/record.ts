import { relative } from "node:path";
import { type Command, Option } from "commander";
import { DocketError } from "../../base/errors.js";
import { plural } from "../../base/wording.js";
import type { RunRecord } from "../../protocol/run-record.js";
import { load } from "../../runtime/load.js";
import { SCENARIO_FILE } from "../../scenarios/find.js";
import { type Recording, recordRun } from "../../scenarios/recording/record.js";
import { runScenario } from "../../scenarios/run-scenario.js";
import { inform } from "../output.js";
import type { CaseFlags } from "../record-cases.js";
import { deliver, redactionFor } from "../recording.js";
import { addRecordFlags, readRecord } from "../records.js";
import { addFilterFlags } from "../run-filters.js";

interface Flags extends CaseFlags {
  name?: string;
  node?: string;
  pins: boolean;
}

const FOR_CASES = ["append", "status", "tag", "since", "until", "limit", "after"] as const;

async function passesToday({ workflowFile, scenario }: Recording): Promise<boolean> {
  try {
    return (await runScenario(await load(relative(".", workflowFile)), scenario)).passed;
  } catch (error) {
    if (error instanceof DocketError) return false;
    throw error;
  }
}

async function writeScenario(record: RunRecord, flags: Flags): Promise<void> {
  const { output, name, pins, workflow: workflowFile } = flags;
  const redact = redactionFor([record]);
  const recording = await recordRun(record, {
    file: output ?? "-",
    workflowFile,
    name,
    pins,
    redact,
  });
  const calls = Object.keys(recording.scenario.replies).length;
  deliver(recording.text, `a scenario of ${plural(calls, "call")}`, flags);
  if (!recording.sameUsage) {
    inform("Its usage is not the run's: a scenario makes one call at a time, and reuses none.");
  }
  if (!(await passesToday(recording))) {
    inform(
      `It does not pass on ${recording.workflowFile} as that is now. \`docket test\` shows why.`,
    );
  }
  if (output !== undefined && !SCENARIO_FILE.test(output)) {
    inform("For `docket test` to find it in a folder, end its name in .scenarios.yaml.");
  }
}

function refuse(message: string): never {
  throw new DocketError("invalid_usage", message);
}

async function record(names: string[], flags: Flags): Promise<void> {
  if (flags.node !== undefined) {
    const { recordCases } = await import("../record-cases.js");
    return recordCases(names, flags.node, flags);
  }
  const [name = refuse("Name the run to record, such as last."), other] = names;
  if (other !== undefined)
    refuse("A recording holds one run. Several can be named only with --node.");
  const stray = FOR_CASES.find((flag) => flags[flag] !== undefined);
  if (stray) refuse(`--${stray} goes with --node.`);
  await writeScenario(await readRecord(name, flags), flags);
}

export function register(program: Command): void {
  const command = program
    .command("record")
    .description("turn a run into a scenario, or runs into a judge's cases")
    .argument("[run...]", "a run's id, the start of one, or last (default with --node: all)")
    .option("-o, --output <file>", "the file to write (default: standard output)")
    .option("--name <name>", "the scenario's name (default: the run's id)")
    .option("--no-pins", "leave the requests out, so that only replies and the ending are tested")
    .addOption(
      new Option("--node <label>", "collect this judge's inputs as cases for eval").conflicts([
        "name",
        "pins",
      ]),
    )
    .addOption(new Option("--append", "add the cases that the file lacks").conflicts("force"))
    .option("--force", "replace a file that is not a recording");
  addFilterFlags(
    command,
    "the file of the workflow to replay (default: the one that was run); with --node, only runs of the workflow with this name",
  );
  addRecordFlags(command).action(record);
}
