// What recording a scenario and recording cases share: hiding keys, and writing the file.
import { statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { readEnvironment } from "../adapters/dotenv.js";
import { DocketError } from "../base/errors.js";
import { writeText } from "../base/files.js";
import { valueAt } from "../base/json.js";
import { LIMITS } from "../base/limits.js";
import { keysIn, redact } from "../base/secrets.js";
import { readSource } from "../load/source.js";
import type { RunHeader } from "../protocol/run-record.js";
import type { Redact } from "../scenarios/recording/replay.js";
import { inform, print } from "./output.js";

export interface OutputFlags {
  output?: string;
  force?: boolean;
}

/** What tells where a run was started. */
export type Origin = Pick<RunHeader, "file" | "settings">;

/** Hides the keys of this environment, and of every `.env` that the runs may have read. */
export function redactionFor(records: Origin[]): Redact {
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

export function deliver(text: string, what: string, { output, force }: OutputFlags): void {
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
