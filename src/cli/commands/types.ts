import { writeFileSync } from "node:fs";
import type { Command } from "commander";
import { toTypeScript } from "../../check/typescript.js";
import { DocketError, messageOf } from "../../language/errors.js";
import { load } from "../../runtime/load.js";
import { inform, print } from "../output.js";

async function writeTypes(file: string, { output }: { output?: string }): Promise<void> {
  const types = toTypeScript((await load(file)).definition);
  if (output === undefined) return print(types.trimEnd());
  try {
    writeFileSync(output, types);
  } catch (error) {
    throw new DocketError("unwritable_file", `Cannot write ${output}: ${messageOf(error)}.`);
  }
  inform(`Wrote ${output}.`);
}

export function register(program: Command): void {
  program
    .command("types")
    .description("write TypeScript types for a workflow's input, output, agents and tools")
    .argument("<file>", "a workflow file")
    .option("-o, --output <file>", "write to this file instead of stdout")
    .action(writeTypes);
}
