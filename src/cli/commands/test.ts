import { type Command, InvalidArgumentError, Option } from "commander";
import { formatPosition } from "../../base/diagnostic.js";
import { DocketError } from "../../base/errors.js";
import { writeText } from "../../base/files.js";
import { plural, quote } from "../../base/wording.js";
import { type JunitCase, type JunitSuite, junitXml } from "../../markup/junit.js";
import { Coverage, type CoverageReport } from "../../scenarios/coverage.js";
import { findScenarioFiles } from "../../scenarios/find.js";
import { type FileReport, testFile, type Verdict } from "../../scenarios/test-file.js";
import { noteFiles } from "../../scenarios/watch.js";
import { EXIT, inform, print, printJson, reportError } from "../output.js";

interface Flags {
  filter?: string;
  exact?: boolean;
  coverage?: boolean;
  minCoverage?: number;
  update?: boolean;
  watch?: boolean;
  junit?: string;
  json?: boolean;
}

function readPercent(text: string): number {
  const percent = /^\d+(\.\d+)?%?$/.test(text) ? Number.parseFloat(text) : Number.NaN;
  // Whoever writes 0.9 means 90, and a gate at 0.9% would let everything through.
  const isFraction = percent > 0 && percent < 1 && !text.endsWith("%");
  if (percent <= 100 && !isFraction) return percent;
  throw new InvalidArgumentError("Give a percentage from 0 to 100, such as 90.");
}

function printFile({ file, scenarios }: FileReport): void {
  if (scenarios.length > 0) print(file);
  for (const { name, passed, problems, updated } of scenarios) {
    const heading = `  ${passed ? "✓" : "✗"} ${name}${updated ? " (pins updated)" : ""}`;
    print([heading, ...problems].join("\n").replaceAll("\n", "\n      "));
  }
}

function printCoverage({ covered, total, percent, uncovered }: CoverageReport): void {
  if (uncovered.length > 0) print("\nNot reached by any scenario:");
  for (const target of uncovered) print(`  ${formatPosition(target)} ${target.message}`);
  print(`\nCoverage: ${percent}% (${covered} of ${total})`);
}

function printSummary(scenarios: Verdict[], unusable: number): void {
  const passed = scenarios.filter((scenario) => scenario.passed).length;
  const broken = unusable > 0 ? `, ${plural(unusable, "file")} with errors` : "";
  print(`\n${passed} passed, ${scenarios.length - passed} failed${broken}`);
  if (scenarios.some(({ outdated }) => outdated)) {
    inform("If the requests were meant to change, accept them with `docket test --update`.");
  }
}

function toJunit({ file, scenarios, error }: FileReport): JunitSuite {
  const cases = scenarios.map(
    ({ name, passed, problems, durationMs }): JunitCase => ({
      name,
      seconds: durationMs / 1000,
      failure: passed ? undefined : problems.join("\n"),
    }),
  );
  return { name: file, cases: error ? [...cases, { name: file, error: error.message }] : cases };
}

async function testOnce(paths: string[], flags: Flags): Promise<void> {
  const { filter, exact, update, json, minCoverage } = flags;
  if (exact && filter === undefined)
    throw new DocketError("invalid_argument", "--exact needs a name, given with --filter.");
  const coverage = flags.coverage || minCoverage !== undefined ? new Coverage() : undefined;
  const reports: FileReport[] = [];
  for (const file of findScenarioFiles(paths)) {
    const report = await testFile(file, { filter, exact, update, coverage });
    reports.push(report);
    if (!json) printFile(report);
    const { error } = report;
    if (error) inform(error.diagnostics ? error.message : `error: ${error.message}`);
  }
  const scenarios = reports.flatMap((report) => report.scenarios);
  const errors = reports.flatMap(({ file, error }) => (error ? [{ file, ...error }] : []));
  if (scenarios.length + errors.length === 0) {
    if (filter !== undefined) {
      const message = `No scenario has ${quote(filter)} ${exact ? "as" : "in"} its name.`;
      throw new DocketError("no_scenarios", message);
    }
    inform(
      "There are rules and no scenarios. `docket explore` searches for a run that breaks them.",
    );
  }

  const failed = scenarios.filter(({ passed }) => !passed).length;
  const reached = coverage?.report();
  if (flags.junit !== undefined) writeText(flags.junit, junitXml(reports.map(toJunit)));
  if (json) {
    printJson({ passed: scenarios.length - failed, failed, scenarios, errors, coverage: reached });
  } else {
    if (reached) printCoverage(reached);
    printSummary(scenarios, errors.length);
  }
  const tooLow = reached && reached.covered * 100 < reached.total * (minCoverage ?? 0);
  if (tooLow) inform(`Coverage of ${reached.percent}% is below the minimum of ${minCoverage}%.`);
  if (errors.length > 0) process.exitCode = EXIT.invalid;
  else if (failed > 0 || tooLow) process.exitCode = EXIT.failed;
}

async function watch(paths: string[], flags: Flags): Promise<never> {
  // A path that is wrong from the start is a slip of the pen, and no reason to wait.
  findScenarioFiles(paths);
  for (;;) {
    const changed = noteFiles(paths);
    await testOnce(paths, flags).catch((error) => reportError(error, false));
    inform("Watching for changes. Ctrl-C stops.");
    await changed();
    inform("");
  }
}

export function register(program: Command): void {
  program
    .command("test")
    .description("replay scenario files")
    .argument("[path...]", "scenario files, or folders to search (default: this one)")
    .option("-t, --filter <text>", "run only the scenarios with this in their name")
    .option("--exact", "with --filter, run only the scenario with just that name")
    .option("--coverage", "list what no scenario reaches")
    .option("--min-coverage <percent>", "fail if the scenarios reach less than this", readPercent)
    .option("-u, --update", "accept changed requests, by rewriting the pins")
    .addOption(
      new Option("-w, --watch", "run again whenever a file changes").conflicts(["update", "json"]),
    )
    .option("--junit <file>", "also write the results as JUnit XML")
    .option("--json", "print the results as JSON")
    .action((paths: string[], flags: Flags) => (flags.watch ? watch : testOnce)(paths, flags));
}
