import { type Command, InvalidArgumentError } from "commander";
import { knownHostOf } from "../../adapters/known-host.js";
import { formatPosition } from "../../base/diagnostic.js";
import { toJson } from "../../base/json.js";
import { shortened } from "../../base/printable.js";
import { plural } from "../../base/wording.js";
import {
  DEFAULT_RUNS,
  type Exploration,
  type ExploreOptions,
  exploreFile,
  type Finding,
} from "../../scenarios/explore/explore.js";
import { checkReplaceable, writeScenarios } from "../../scenarios/explore/file.js";
import { documentText } from "../../scenarios/yaml-writer.js";
import { EXIT, inform, print, printJson } from "../output.js";

interface Flags extends ExploreOptions {
  output?: string;
  json?: boolean;
}

const MOST_LINES = 20;
const LONGEST_LINE = 160;

function readWholeNumber(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number.");
}

function printFinding(finding: Finding): void {
  const { input, replies } = finding.scenario;
  const parts = Object.entries({ input, replies }).filter(([, part]) => part !== undefined);
  const lines = parts.flatMap(([key, part]) => {
    const text = documentText(toJson(part), "").trimEnd();
    return text.startsWith("{")
      ? [`${key}: ${text}`]
      : [`${key}:`, ...text.replace(/^/gm, "  ").split("\n")];
  });
  const cut = lines.slice(0, MOST_LINES).map((line) => shortened(line, LONGEST_LINE));
  if (lines.length > MOST_LINES)
    cut.push(`(and ${plural(lines.length - MOST_LINES, "more line")})`);
  const heading = `${formatPosition(finding)} ${finding.code}: ${finding.message}`;
  print(`${[heading, ...cut].join("\n    ")}\n`);
}

function printExploration({ runs, coverage, findings, notes }: Exploration): void {
  for (const finding of findings) printFinding(finding);
  if (coverage.uncovered.length > 0) {
    const lines = coverage.uncovered.map((target) => `${formatPosition(target)} ${target.message}`);
    print(`${["Not reached:", ...lines].join("\n  ")}\n`);
  }
  if (notes.length > 0) print(`${["Notes:", ...notes].join("\n  ")}\n`);
  const reached = `${plural(runs, "run")} reached ${coverage.reached} of ${coverage.total} targets`;
  print(
    findings.length > 0
      ? `${reached}, with ${plural(findings.length, "finding")}.`
      : `${reached}, with no finding. A search can miss a fault: more runs or another seed look further.`,
  );
}

async function explore(file: string, { output, json, ...options }: Flags): Promise<void> {
  if (output !== undefined) checkReplaceable(output);
  const known = knownHostOf(file).host.tools;
  const { tools, scenarios, ...exploration } = await exploreFile(file, options, known);
  if (json) printJson(exploration);
  else printExploration(exploration);
  if (output !== undefined && scenarios.length > 0) {
    writeScenarios(output, file, { tools, scenarios });
    inform(`Wrote ${plural(scenarios.length, "scenario")} to ${output}.`);
  } else if (output !== undefined) {
    inform(`No run came to an end, so ${output} was not written.`);
  }
  if (exploration.findings.length > 0) process.exitCode = EXIT.failed;
}

export function register(program: Command): void {
  program
    .command("explore")
    .description("search for faults, and write scenarios, with no model or tool")
    .argument("<file>", "a workflow file")
    .option("--seed <n>", "the same seed gives the same result (default: 1)", readWholeNumber)
    .option("--runs <n>", `how many runs to try (default: ${DEFAULT_RUNS})`, readWholeNumber)
    .option("-o, --output <file>", "write scenarios for all that was reached, and for each finding")
    .option("--json", "print the result as JSON")
    .action(explore);
}
