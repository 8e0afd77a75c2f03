// What `eval` shares with `resume` on an evaluation: the host, the progress and the reports.
import { basename, relative, resolve } from "node:path";
import { setFlagsFromString } from "node:v8";
import { writeText } from "../base/files.js";
import { type Scored, saveScored } from "../evaluation/evaluate.js";
import { type Plan, planOf } from "../evaluation/plan.js";
import { evaluationJunit } from "../evaluation/report/junit.js";
import { evaluationPage, type Origin } from "../evaluation/report/page.js";
import { evaluationText } from "../evaluation/report/text.js";
import { labelsWarning } from "../evaluation/report/wording.js";
import { finishEvaluation, scoreStored } from "../evaluation/stored.js";
import type { Journal } from "../journal/store.js";
import type { Definition } from "../language/definition.js";
import type { RunEvent } from "../protocol/events.js";
import { isStoreFailure } from "../protocol/outcome.js";
import type { RunHeader } from "../protocol/run-record.js";
import { hostResponder } from "../runtime/host-responder.js";
import type { Responder } from "../runtime/responder.js";
import type { OwnOptions, WalkOptions } from "../runtime/walk.js";
import { readBudget } from "./budget.js";
import type { RunFlags } from "./foreground.js";
import { workspaceOf } from "./home.js";
import { openHost } from "./host.js";
import { nextSteps } from "./next-steps.js";
import { EXIT, inform, print, printJson } from "./output.js";
import { startProgress } from "./progress.js";
import { formatUsage } from "./result.js";
import { cancelOnSignals } from "./signals.js";

export interface EvaluationFlags extends RunFlags {
  junit?: string;
  html?: string;
  cases?: string;
}

export interface Evaluating {
  journal: Journal;
  runId: string;
  plan: Plan;
  /** Holds just the judge, so that nothing else is started or asked of the host. */
  definition: Definition;
  /** Flags that a later resume needs again. */
  repeat?: string[];
  /** The folder that it started in, if that is not the current one. */
  directory?: string;
}

type Begin = (responder: Responder, options: WalkOptions & OwnOptions) => Promise<Scored>;

/** The display remembers every call, so beyond this many it is told only of each case's end. */
const MOST_CASES_IN_DETAIL = 10_000;

function isShown({ cases, repeat, judge }: Plan, event: RunEvent): boolean {
  if (cases.length * repeat <= MOST_CASES_IN_DETAIL) return true;
  return "node" in event ? event.node !== judge.node.label : event.address === "";
}

export function save(file: string | undefined, render: () => string): void {
  if (file === undefined) return;
  writeText(file, render());
  inform(`Wrote ${file}.`);
}

/** A page is passed around, so it names files without their folders. */
function originOf({ journal, runId }: Evaluating, flags: EvaluationFlags): Origin {
  const { startedAt, file } = journal.summary(runId);
  const [workflow, cases, host] = [file, flags.cases, flags.host].map((it) => it && basename(it));
  return { startedAt, workflow, cases, host };
}

function report(scored: Scored, evaluating: Evaluating, flags: EvaluationFlags): void {
  const { evaluation } = scored;
  const { runId, status, error, errors, passed, usage } = evaluation;
  const { journal, plan, repeat } = evaluating;
  // First, so that the run can be found and reused even if a file cannot be written.
  if (error) inform(`${error.code}: ${error.message}`);
  inform(`${status}: ${formatUsage(usage)} (run ${runId})`);
  const names = plan.cases.map(({ name }) => name);
  if (plan.save) inform(saveScored(scored) ?? `Wrote ${relative(".", plan.save)}.`);
  save(flags.junit, () => evaluationJunit(evaluation, names, plan));
  save(flags.html, () => evaluationPage(scored, originOf(evaluating, flags)));
  if (flags.json) printJson(evaluation);
  else if (status === "complete") print(evaluationText(evaluation, plan));
  if (evaluation.modelLabelled) inform(`warning: ${labelsWarning(evaluation)}`);
  process.exitCode = status === "complete" && !passed ? EXIT.failed : EXIT[status];

  if (errors === 0 || isStoreFailure(error)) return;
  // Cases with an error are asked again on resume, just as if they had been cancelled.
  const ending = { runId, status: error ? status : "cancelled", error, usage };
  for (const line of nextSteps(ending, journal.reader(ending.runId).events(), repeat)) inform(line);
}

export async function runEvaluation(
  evaluating: Evaluating,
  flags: EvaluationFlags,
  begin: Begin,
): Promise<void> {
  const { journal, runId, plan, definition, directory } = evaluating;
  // Left alone, V8 lets garbage grow to four times what is in use, and all the cases are in use.
  setFlagsFromString("--heap-growing-percent=40");
  const budget = readBudget(flags.budget);
  const defaultWorkspace = workspaceOf(runId, journal.directory);
  const host = await openHost(flags, { definition, defaultWorkspace, directory });
  const { signal } = cancelOnSignals();
  const progress = startProgress({ quiet: flags.quiet });
  const watch = (event: RunEvent): unknown => isShown(plan, event) && progress.onEvent(event);
  let scored: Scored;
  try {
    scored = await begin(hostResponder(host), { signal, budget, watch });
  } finally {
    progress.stop();
    await host.close();
  }
  report(scored, evaluating, flags);
}

export async function resumeEvaluation(
  journal: Journal,
  header: RunHeader,
  given: EvaluationFlags,
  { repeat, directory }: Pick<Evaluating, "repeat" | "directory">,
): Promise<void> {
  const { runId, definition, settings } = header;
  // The reports are written again where the evaluation first wrote them.
  const [junit, html, cases] = [settings?.junit, settings?.html, settings?.cases].map((file) =>
    typeof file === "string" ? resolve(directory ?? ".", file) : undefined,
  );
  const flags = { ...given, junit, html, cases };
  const plan = planOf(header) as Plan;
  const evaluating = { journal, runId, plan, definition, repeat, directory };
  const ended = journal.summary(runId).status === "complete";
  const stored = ended ? scoreStored(journal, runId, plan) : undefined;
  if (stored?.evaluation.errors === 0) return report(stored, evaluating, flags);
  await runEvaluation(evaluating, flags, (responder, options) =>
    finishEvaluation(responder, journal, runId, plan, options),
  );
}
