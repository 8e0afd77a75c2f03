import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Command } from "commander";
import { toYaml } from "../../agentrun/yaml.js";
import { formatDiagnostic } from "../../language/diagnostic.js";
import { DocketError, messageOf } from "../../language/errors.js";
import { readSource, sourceOrThrow } from "../../language/source.js";
import { load } from "../../runtime/load.js";
import { inform, print } from "../output.js";

/** Through links and other spellings too. */
function isSameFile(first: string, second: string): boolean {
  const [a, b] = [first, second].map((file) =>
    statSync(file, { bigint: true, throwIfNoEntry: false }),
  );
  return a?.ino === b?.ino && a?.dev === b?.dev;
}

function save(yaml: string, output: string, input: string): void {
  try {
    if (isSameFile(input, output)) throw new Error("it is the file being imported");
    mkdirSync(dirname(output), { recursive: true });
    writeFileSync(output, yaml);
  } catch (error) {
    throw new DocketError("unwritable_file", `Cannot write ${output}: ${messageOf(error)}.`);
  }
}

async function importFile(file: string, { output }: { output?: string }): Promise<void> {
  // Loading finds every error, so that nothing is written which would not load in its turn.
  const { diagnostics } = await load(file);
  const yaml = toYaml(sourceOrThrow(readSource(file)));
  for (const diagnostic of diagnostics) inform(formatDiagnostic(diagnostic));
  if (output === undefined) return print(yaml.replace(/\n$/, ""));
  save(yaml, output, file);
  inform(`Wrote ${output}.`);
}

export function register(program: Command): void {
  program
    .command("import")
    .description("convert an AgentRun v2 workflow to YAML")
    .argument("<file>", "the v2 document")
    .option("-o, --output <file>", "write here instead of to stdout")
    .action(importFile);
}
