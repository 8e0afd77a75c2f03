// What `run` and `resume` share: the host, Ctrl-C, progress, prompts and the report of the ending.
import type { Command } from "commander";
import type { Journal } from "../journal/store.js";
import type { Definition } from "../language/definition.js";
import type { RunResult } from "../protocol/outcome.js";
import { hostResponder } from "../runtime/host-responder.js";
import type { Decisions } from "../runtime/questions.js";
import type { Responder } from "../runtime/responder.js";
import { resumeWith } from "../runtime/resume.js";
import type { OwnOptions, WalkOptions } from "../runtime/walk.js";
import type { Scenario } from "../scenarios/scenario-file.js";
import { LiveTextServer } from "../viewer/live-text.js";
import { addBudgetFlag, readBudget } from "./budget.js";
import { workspaceOf } from "./home.js";
import { addHostFlags, type HostFlags, openHost } from "./host.js";
import { nextSteps } from "./next-steps.js";
import { EXIT, inform } from "./output.js";
import { startProgress } from "./progress.js";
import { Prompts } from "./prompts.js";
import { reportResult } from "./result.js";
import { describeReuse } from "./reuse.js";
import { cancelOnSignals } from "./signals.js";

export interface DriveFlags extends HostFlags {
  budget?: string[];
  step?: boolean;
  json?: boolean;
  quiet?: boolean;
  /** Who answers at the prompts. */
  by?: string;
}

export interface Driven {
  journal: Journal;
  runId: string;
  definition: Definition;
  /** The run whose replies this one reuses. */
  reuse?: string;
  /** Takes the place of the host. */
  scenario?: Scenario;
  /** Flags that a later resume needs again, because the journal does not remember them. */
  repeat?: string[];
}

/** Starts or resumes the run. */
type Begin = (responder: Responder, options: WalkOptions & OwnOptions) => Promise<RunResult>;

export function addDriveFlags(command: Command): Command {
  return addBudgetFlag(addHostFlags(command))
    .option("--step", "show each request, and wait for Enter before making the call")
    .option("--json", "print the whole result")
    .option("--quiet", "show no progress");
}

type Options = Omit<WalkOptions, "host"> & OwnOptions;

/** Sees a run to an ending that needs nobody at this terminal, and reports that. */
export async function attend(
  flags: DriveFlags,
  begin: (options: Options) => Promise<RunResult>,
  goOn: (runId: string, options: Options & Decisions) => Promise<RunResult>,
  definition?: Definition,
): Promise<RunResult> {
  const controller = cancelOnSignals();
  const progress = startProgress({ quiet: flags.quiet || flags.step, definition });
  const prompts = new Prompts(controller);
  const options = {
    signal: controller.signal,
    watch: progress.onEvent,
    step: flags.step ? prompts.step.bind(prompts) : undefined,
  };
  const interactive = process.stdin.isTTY && process.stderr.isTTY && !flags.json;
  let result: RunResult;
  try {
    result = await begin({ ...options, budget: readBudget(flags.budget) });
    while (interactive && result.status === "waiting") {
      progress.stop();
      const decisions = await prompts.decide(result.questions);
      if (!decisions) break;
      result = await goOn(result.runId, { ...options, ...decisions, by: flags.by });
    }
  } finally {
    progress.stop();
    prompts.close();
  }
  reportResult(result, flags);
  if (result.status === "waiting" && controller.signal.aborted) process.exitCode = EXIT.cancelled;
  return result;
}

async function converse(
  driven: Driven,
  flags: DriveFlags,
  begin: Begin,
  responder: () => Responder,
): Promise<void> {
  const { journal, runId, definition, reuse } = driven;
  const liveText = new LiveTextServer(journal.directory, runId);
  const withLiveText = <Given extends Options>(options: Given): Given => ({
    ...options,
    watch(event) {
      liveText.add(event);
      options.watch?.(event);
    },
  });
  const result = await attend(
    flags,
    (options) => begin(responder(), withLiveText(options)),
    (_, options) => resumeWith(responder(), runId, { ...withLiveText(options), store: journal }),
    definition,
  ).finally(() => liveText.close());
  if (result.error?.code.startsWith("store_")) return;
  if (reuse !== undefined) inform(describeReuse(journal.reader(runId).events(), reuse));
  for (const line of nextSteps(result, journal.reader(runId).events(), driven.repeat)) inform(line);
}

export async function scenarioOf(
  file: string,
  definition: Definition,
  name?: string,
): Promise<Scenario | undefined> {
  if (name === undefined) return undefined;
  const { findScenario } = await import("../scenarios/find.js");
  const { withScenarioFiles } = await import("../scenarios/files.js");
  return withScenarioFiles(findScenario(file, name), definition);
}

/** Lends `work` what answers the run's calls. Each walk takes a fresh one, as a scenario's has state. */
export async function withResponder<T>(
  { journal, runId, definition, scenario }: Driven,
  flags: HostFlags,
  work: (responder: () => Responder) => Promise<T>,
): Promise<T> {
  if (scenario) {
    const { createScript } = await import("../scenarios/script.js");
    return work(() => createScript(scenario));
  }
  const defaultWorkspace = workspaceOf(runId, journal.directory);
  const host = await openHost(flags, { definition, defaultWorkspace });
  try {
    return await work(() => hostResponder(host));
  } finally {
    await host.close();
  }
}

export function drive(driven: Driven, flags: DriveFlags, begin: Begin): Promise<void> {
  return withResponder(driven, flags, (responder) => converse(driven, flags, begin, responder));
}
