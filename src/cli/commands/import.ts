import { existsSync, statSync } from "node:fs";
import type { Command } from "commander";
import { formatDiagnostic, hasErrors, WorkflowError } from "../../base/diagnostic.js";
import { DocketError } from "../../base/errors.js";
import { writeText } from "../../base/files.js";
import { listOf } from "../../base/wording.js";
import { analyseFile } from "../../check/analyse.js";
import { STRICTER_THAN_V2 } from "../../load/agentrun/source.js";
import { toYaml } from "../../load/agentrun/yaml.js";
import { readSource, sourceOrThrow } from "../../load/source.js";
import { inform, print } from "../output.js";

/** Through links and other spellings too. */
function isSameFile(first: string, second: string): boolean {
  const [a, b] = [statSync(first, { bigint: true }), statSync(second, { bigint: true })];
  return a.ino === b.ino && a.dev === b.dev;
}

async function importFile(file: string, { output }: { output?: string }): Promise<void> {
  const { diagnostics } = analyseFile(file);
  if (hasErrors(diagnostics)) throw new WorkflowError(diagnostics);
  const yaml = toYaml(sourceOrThrow(readSource(file)));
  for (const diagnostic of diagnostics) inform(formatDiagnostic(diagnostic));
  if (diagnostics.some(({ code }) => STRICTER_THAN_V2.includes(code))) {
    inform(
      `In the YAML, ${listOf(STRICTER_THAN_V2, "and")} may be errors. Check it with docket validate.`,
    );
  }
  if (output === undefined) return print(yaml.replace(/\n$/, ""));
  if (existsSync(output) && isSameFile(file, output)) {
    const message = `Cannot write ${output}: it is the file being imported.`;
    throw new DocketError("unwritable_file", message);
  }
  writeText(output, yaml);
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
