import { statSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { type Command, Option } from "commander";
import { readEnvironment } from "../../adapters/dotenv.js";
import { DocketError } from "../../base/errors.js";
import { writeText } from "../../base/files.js";
import { valueAt } from "../../base/json.js";
import { LIMITS } from "../../base/limits.js";
import { keysIn, redact } from "../../base/secrets.js";
import { listOf, plural, quote } from "../../base/wording.js";
import { readSource } from "../../load/source.js";
import type { RunRecord } from "../../protocol/run-record.js";
import { load } from "../../runtime/load.js";
import { SCENARIO_FILE } from "../../scenarios/find.js";
import { type Recording, recordRun } from "../../scenarios/recording/record.js";
import type { Redact } from "../../scenarios/recording/replay.js";
import { runScenario } from "../../scenarios/run-scenario.js";
import { inform, print } from "../output.js";
import { addRecordFlags, type RecordFlags, readRecord } from "../records.js";

interface Flags extends RecordFlags {
  output?: string;
  name?: string;
  workflow?: string;
  node?: string;
  pins: boolean;
  force?: boolean;
}

/** Hides the keys of this environment, and of every `.env` that the runs may have read. */
function redactionFor(records: RunRecord[]): Redact {
  const folders = records.flatMap(({ file = ".", settings }) => {
    const directory = String(settings?.directory ?? ".");
    return [
      directory,
      dirname(file),
      dirname(resolve(directory, String(settings?.config ?? file))),
    ];
  });
  const keys = new Map(
    [...new Set([".", ...folders])].flatMap((folder) => [...keysIn(readEnvironment([folder]))]),
  );
  return (value) => redact(value, keys);
}

/** A recording can be made again, which is not so of a file that somebody wrote or corrected. */
function isRecording(file: string): boolean {
  const value = readSource(file, LIMITS.scenarioBytes).source?.value;
  const isAlone = valueAt(value, ["scenarios", "length"]) === 1;
  return isAlone && valueAt(value, ["scenarios", 0, "requests"]) !== undefined;
}

function deliver(text: string, what: string, { output, force }: Flags): void {
  if (output === undefined) {
    print(text.slice(0, -1));
    return;
  }
  const existing = statSync(output, { throwIfNoEntry: false });
  if (existing?.isFile() && existing.size > 0 && !force && !isRecording(output)) {
    throw new DocketError("file_exists", `${output} already exists. Replace it with --force.`);
  }
  writeText(output, text);
  inform(`Wrote ${what} to ${output}.`);
}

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

async function writeCases(records: RunRecord[], label: string, flags: Flags): Promise<void> {
  if (flags.output !== undefined && /\.(csv|tsv|json|ya?ml)$/i.test(flags.output)) {
    throw new DocketError("invalid_usage", "Cases are written as JSON Lines: name a .jsonl file.");
  }
  const { collectCases } = await import("../../evaluation/cases/collect.js");
  const cases = redactionFor(records)(await collectCases(records, label));
  if (cases.length === 0) {
    const runs = listOf(records.map(({ runId }) => quote(runId)));
    throw new DocketError("no_cases", `${quote(label)} gave no answer in the run ${runs}.`);
  }
  const lines = cases.map((found) => `${JSON.stringify(found)}\n`);
  deliver(lines.join(""), plural(cases.length, "case"), flags);
  inform("The expected answers are model-labelled. Correct them before you evaluate the judge.");
}

async function record(names: string[], flags: Flags): Promise<void> {
  if (flags.node === undefined && names.length > 1) {
    const message = "A recording holds one run. Several can be named only with --node.";
    throw new DocketError("invalid_usage", message);
  }
  const byId = new Map<string, RunRecord>();
  for (const name of names) {
    const found = await readRecord(name, flags);
    byId.set(found.runId, found);
  }
  const records = [...byId.values()];
  if (flags.node === undefined) await writeScenario(records[0] as RunRecord, flags);
  else await writeCases(records, flags.node, flags);
}

export function register(program: Command): void {
  const command = program
    .command("record")
    .description("turn a run into a scenario, or runs into a judge's cases")
    .argument("<run...>", "a run's id, the start of one, or last")
    .option("-o, --output <file>", "the file to write (default: standard output)")
    .option("--name <name>", "the scenario's name (default: the run's id)")
    .option("--workflow <file>", "the workflow to replay (default: the one that was run)")
    .option("--no-pins", "leave the requests out, so that only replies and the ending are tested")
    .addOption(
      new Option("--node <label>", "collect this judge's inputs as cases for eval").conflicts([
        "name",
        "workflow",
        "pins",
      ]),
    )
    .option("--force", "replace a file that is not a recording");
  addRecordFlags(command).action(record);
}
