import type { Command } from "commander";
import {
  type Diagnostic,
  formatDiagnostic,
  sortDiagnostics,
  WorkflowError,
} from "../../base/diagnostic.js";
import { plural } from "../../base/wording.js";
import { load } from "../../runtime/load.js";
import { EXIT, print, printJson } from "../output.js";

async function diagnosticsOf(file: string): Promise<Diagnostic[]> {
  try {
    return (await load(file)).diagnostics;
  } catch (error) {
    if (error instanceof WorkflowError) return error.diagnostics;
    throw error;
  }
}

async function validate(
  files: string[],
  { strict, json }: { strict?: boolean; json?: boolean },
): Promise<void> {
  const diagnostics = sortDiagnostics((await Promise.all(files.map(diagnosticsOf))).flat());
  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  const warnings = diagnostics.length - errors;
  if (errors > 0 || (strict && warnings > 0)) process.exitCode = EXIT.invalid;
  if (json) return printJson({ diagnostics });
  for (const diagnostic of diagnostics) print(formatDiagnostic(diagnostic));
  const found =
    diagnostics.length === 0
      ? "no problems"
      : `${plural(errors, "error")}, ${plural(warnings, "warning")}`;
  print(`${plural(files.length, "file")} checked: ${found}.`);
}

export function register(program: Command): void {
  program
    .command("validate")
    .description("find mistakes in workflows without running them")
    .argument("<file...>", "workflow files")
    .option("--strict", "fail on warnings too")
    .option("--json", "print { diagnostics }")
    .action(validate);
}
