import type { Command } from "commander";
import { writeText } from "../../base/files.js";
import { toTypeScript } from "../../check/typescript.js";
import { load } from "../../runtime/load.js";
import { inform, print } from "../output.js";

async function writeTypes(file: string, { output }: { output?: string }): Promise<void> {
  const types = toTypeScript((await load(file)).definition);
  if (output === undefined) return print(types.trimEnd());
  writeText(output, types);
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
