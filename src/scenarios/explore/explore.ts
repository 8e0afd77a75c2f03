// Runs a workflow on inputs and replies that are made from its schemas, to find its faults and to
// write its tests.
import { dirname } from "node:path";
import { formatPosition, type Position } from "../../base/diagnostic.js";
import { DocketError } from "../../base/errors.js";
import { getOwn, mapValues, sameJson } from "../../base/json.js";
import { quote } from "../../base/wording.js";
import { analyseFile } from "../../check/analyse.js";
import { type KnownTool, meansAnotherTool } from "../../check/known-host.js";
import type { ScenarioFile, WrittenScenario } from "../../generated/scenarios.js";
import type { Definition } from "../../language/definition.js";
import { allNodes } from "../../language/nodes.js";
import type { Located } from "../../language/workflow.js";
import { toWorkflow } from "../../runtime/load.js";
import { Coverage, type Target } from "../coverage.js";
import { suitesFor } from "../find.js";
import { rulesIn } from "../rules/find.js";
import type { Suite } from "../scenario-file.js";
import { type Fault, faultsIn } from "./faults.js";
import { isExplorersOwn } from "./file.js";
import { notesOn } from "./notes.js";
import { coveringScenario, failingScenario, makeNamesUnique } from "./scenarios.js";
import { ranOutOfTime, Search } from "./search.js";
import { shrink } from "./shrink.js";
import { type KnownTools, type Subject, subjectOf } from "./subject.js";
import type { Trial } from "./trial.js";

export const DEFAULT_RUNS = 2000;

export interface ExploreOptions {
  /** The same seed gives the same result. Default: 1. */
  seed?: number;
  /** How many runs the search makes. Default: 2,000. */
  runs?: number;
}

export interface Finding extends Position {
  /** The code that the run failed with, or `rule_broken`. */
  code: string;
  address: string;
  message: string;
  /** The smallest that was found to show it. It fails under `docket test`. */
  scenario: WrittenScenario;
}

export interface Exploration {
  runs: number;
  /** What the scenarios reach together, and what they do not. */
  coverage: { reached: number; total: number; uncovered: Target[] };
  findings: Finding[];
  /** What was guessed, and what limited the search. */
  notes: string[];
}

/** With what `-o` writes. */
type Explored = Exploration & Pick<ScenarioFile, "tools" | "scenarios">;

function checkOptions(seed: number, runs: number): void {
  const refuse = (message: string): never => {
    throw new DocketError("invalid_argument", message);
  };
  if (!Number.isSafeInteger(seed)) refuse(`The seed must be a whole number, not ${quote(seed)}.`);
  if (!Number.isSafeInteger(runs) || runs < 1) {
    refuse(`The number of runs must be a whole number from 1, not ${quote(runs)}.`);
  }
}

/** A scenario file's own description of a tool comes before what is known of it. */
function toolsFor(suites: Suite[], all: KnownTools, definition: Definition): KnownTools {
  const described: KnownTools = Object.assign({}, ...suites.map(({ tools }) => tools));
  const isHostsOwn = (name: string, tool: KnownTool): boolean => {
    const parameters = getOwn(described, name)?.parameters;
    if (parameters !== undefined) return !sameJson(parameters, tool.parameters);
    return allNodes(definition).some(
      ({ node }) =>
        node.node === "tool" && node.tool === name && meansAnotherTool(tool, node.args ?? {}),
    );
  };
  const known = Object.fromEntries(Object.entries(all).filter((entry) => !isHostsOwn(...entry)));
  return {
    ...known,
    ...mapValues(described, (tool, name) => ({ ...getOwn(known, name), ...tool })),
  };
}

/** Each attempt at shrinking a run that outlasts code's time limit could take as long. */
const shrunk = (trial: Trial, subject: Subject, shows: (trial: Trial) => boolean) =>
  ranOutOfTime(trial) ? trial : shrink(trial, subject, shows);

function positionOf({ node, rule }: Fault, { definition, locate }: Located): Position {
  const field = definition.result === undefined ? "output" : "result";
  const { file, line, column } = node?.position ?? rule?.locate([]) ?? locate(definition, [field]);
  return { file, line, column };
}

async function findingsOf(search: Search, subject: Subject, located: Located) {
  const found: { finding: Finding; trial: Trial }[] = [];
  for (const [id, kept] of search.faults) {
    const faultIn = (trial: Trial) => faultsIn(trial, subject).find((fault) => fault.id === id);
    const most = faultsIn(kept.trial, subject).length;
    const trial = await shrunk(
      kept.trial,
      subject,
      (smaller) => faultIn(smaller) !== undefined && faultsIn(smaller, subject).length <= most,
    );
    const fault = faultIn(trial) as Fault;
    const { code, address, message } = fault;
    const scenario = failingScenario(trial, fault, subject);
    found.push({
      finding: { code, address, message, ...positionOf(fault, located), scenario },
      trial,
    });
  }
  return found.sort(
    ({ finding: a }, { finding: b }) => a.file.localeCompare(b.file, "en") || a.line - b.line,
  );
}

/** Few runs that reach every target which the search reached, and which `failing` does not. */
async function cover(search: Search, subject: Subject, failing: Trial[]) {
  const chosen: { trial: Trial; targets: Target[] }[] = [];
  const faultCount = (trial: Trial): number => faultsIn(trial, subject).length;
  const kept = [...search.targets].map(([target, { trial }]) => ({ target, trial }));
  // A target of a sound run gets a passing scenario, which stays of use once the faults are mended.
  const wanted = kept.filter(
    ({ target, trial }) =>
      faultCount(trial) === 0 || !failing.some(({ reached }) => reached.has(target)),
  );
  let left = wanted.map(({ target }) => target);
  while (left.length > 0) {
    const gain = (trial: Trial): number =>
      left.filter((target) => trial.reached.has(target)).length / (faultCount(trial) > 0 ? 1e6 : 1);
    const candidates = [...new Set(wanted.map(({ trial }) => trial))];
    const best = candidates.reduce((a, b) => (gain(b) > gain(a) ? b : a));
    const targets = left.filter((target) => best.reached.has(target));
    const trial = await shrunk(
      best,
      subject,
      (smaller) =>
        targets.every((target) => smaller.reached.has(target)) &&
        smaller.breaches.length === 0 &&
        smaller.result.status === best.result.status &&
        smaller.result.error?.code === best.result.error?.code,
    );
    chosen.push({ trial, targets });
    left = left.filter((target) => !trial.reached.has(target));
  }
  return chosen;
}

/** Scenario files beside the workflow give its rules, and their scenarios are starting points. */
export async function exploreFile(
  file: string,
  { seed = 1, runs = DEFAULT_RUNS }: ExploreOptions,
  knownTools: KnownTools,
): Promise<Explored> {
  checkOptions(seed, runs);
  const analysis = analyseFile(file);
  const workflow = toWorkflow<object, never>(analysis, file);
  const located = analysis.workflow as Located;
  // Starting from its own earlier output would make the same seed give another result.
  const { suites, broken } = suitesFor(file, [dirname(file)], (other) => !isExplorersOwn(other));
  if (broken) throw broken;
  const tools = toolsFor(suites, knownTools, workflow.definition);
  const subject = subjectOf(workflow, rulesIn(suites, workflow.definition), tools);

  const search = new Search(subject, seed);
  await search.run(
    suites.flatMap(({ scenarios }) => scenarios),
    runs,
  );
  if (search.runs === 0) {
    const place = formatPosition(located.locate(located.definition, ["input"]));
    throw new DocketError(
      "invalid_input",
      `${place}: No input was found that fits this schema. If there is one, put it in a scenario beside the workflow.`,
    );
  }
  const found = await findingsOf(search, subject, located);
  const covering = await cover(
    search,
    subject,
    found.map(({ trial }) => trial),
  );
  const findings = found.map(({ finding }) => finding);
  const scenarios = [
    ...covering.map(({ trial, targets }) => coveringScenario(trial, targets, subject)),
    ...findings.map(({ scenario }) => scenario),
  ];
  makeNamesUnique(scenarios);

  const coverage = new Coverage();
  coverage.include(workflow.definition);
  const trials = [...covering, ...found].map(({ trial }) => trial);
  for (const { events } of trials) coverage.add(workflow.definition, events);
  const { covered: reached, total, uncovered } = coverage.report();
  return {
    runs: search.runs,
    coverage: { reached, total, uncovered },
    findings,
    notes: notesOn(search, runs, subject),
    tools: parametersChecked(trials, subject),
    scenarios,
  };
}

/** A scenario's calls meet a tool's parameters only if its file gives them, so those that refused one must be there. */
function parametersChecked(trials: Trial[], { nodes, tools }: Subject): ScenarioFile["tools"] {
  const names = trials.flatMap(({ events }) =>
    events.flatMap((event) => {
      if (event.type === "tool.handled") return [event.name];
      if (event.type !== "node.end" || event.error?.code !== "invalid_arguments") return [];
      const node = nodes.get(event.node)?.node;
      return node?.node === "tool" ? [node.tool] : [];
    }),
  );
  const described = names.flatMap((name) => {
    const parameters = getOwn(tools, name)?.parameters;
    return parameters === undefined ? [] : [[name, { parameters }] as const];
  });
  return described.length > 0 ? Object.fromEntries(described) : undefined;
}
