import type { Command } from "commander";
import { formatDiagnostic, sortDiagnostics, withoutSource } from "../../base/diagnostic.js";
import { plural } from "../../base/wording.js";
import { analyseFile } from "../../check/analyse.js";
import { EXIT, print, printJson } from "../output.js";

async function validate(
  files: string[],
  { strict, json }: { strict?: boolean; json?: boolean },
): Promise<void> {
  const diagnostics = sortDiagnostics(files.flatMap((file) => analyseFile(file).diagnostics));
  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  const warnings = diagnostics.length - errors;
  if (errors > 0 || (strict && warnings > 0)) process.exitCode = EXIT.invalid;
  if (json) return printJson({ diagnostics: diagnostics.map(withoutSource) });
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
