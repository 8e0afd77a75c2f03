import type { Command } from "commander";
import { load } from "../../runtime/load.js";
import { findScenarioFiles } from "../../testing/find.js";
import { runScenario } from "../../testing/run-scenario.js";
import { readSuite } from "../../testing/scenario-file.js";
import { EXIT, print, printJson } from "../output.js";

async function test(paths: string[], { json }: { json?: boolean }): Promise<void> {
  const scenarios = [];
  for (const file of findScenarioFiles(paths.length > 0 ? paths : ["."])) {
    const suite = readSuite(file);
    const workflow = await load(suite.workflowFile);
    if (!json) print(file);
    for (const scenario of suite.scenarios) {
      const { name, passed, problems } = await runScenario(workflow, scenario);
      scenarios.push({ file, name, passed, problems });
      if (!json) print([`  ${passed ? "✓" : "✗"} ${name}`, ...problems].join("\n      "));
    }
  }
  const failed = scenarios.filter(({ passed }) => !passed).length;
  const passed = scenarios.length - failed;
  if (json) printJson({ passed, failed, scenarios });
  else print(`\n${passed} passed, ${failed} failed`);
  if (failed > 0) process.exitCode = EXIT.failed;
}

export function register(program: Command): void {
  program
    .command("test")
    .description("replay scenario files")
    .argument("[path...]", "scenario files, or folders to search (default: this one)")
    .option("--json", "print the results as JSON")
    .action(test);
}
