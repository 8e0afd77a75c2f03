// `docket eval` of a whole workflow or an agent: the run service, the progress and the reports.
import { relative } from "node:path";
import { hasCode } from "../base/errors.js";
import { plural } from "../base/wording.js";
import { labelsWarning } from "../evaluation/report/wording.js";
import { workflowJunit } from "../evaluation/report/workflow-junit.js";
import { runsToShow, workflowPage } from "../evaluation/report/workflow-page.js";
import { workflowText } from "../evaluation/report/workflow-text.js";
import {
  runWorkflowEvaluation,
  saveWorkflowBaseline,
  type WorkflowPlan,
} from "../evaluation/workflows/evaluate.js";
import type { WorkflowEvaluation } from "../evaluation/workflows/scores.js";
import type { Job } from "../evaluation/workflows/trials.js";
import type { Runs } from "../runs/runs.js";
import { hostResponder } from "../runtime/host-responder.js";
import { newRunId } from "../runtime/run.js";
import { showProgress } from "./batch-progress.js";
import { withBatchRuns } from "./batch-runs.js";
import { type EvaluationFlags, save } from "./evaluation.js";
import { type HostFlags, loadDotenv, openRunHost } from "./host.js";
import { resumeCommand, shellWord } from "./next-steps.js";
import { EXIT, inform, print, printJson, reserveStdout } from "./output.js";
import { formatUsage } from "./result.js";

type Flags = EvaluationFlags & { name?: string };

/** How much of the runs a page holds, in characters. */
const ROOM_FOR_RUNS = 20_000_000;

/** A grader that lacks a model or a tool would otherwise be found out after cases were paid for. */
async function checkHostOf(
  { workflow: { definition }, models = {} }: Job,
  flags: HostFlags,
): Promise<void> {
  const own = { ...flags, model: models.agent, judge: models.judge };
  const { host } = await openRunHost(own, { definition, defaultWorkspace: "." });
  try {
    hostResponder(host).check(definition, models);
  } finally {
    await host.close();
  }
}

async function pageOf(
  evaluation: WorkflowEvaluation,
  plan: WorkflowPlan,
  runs: Runs,
): Promise<string> {
  const { embeddedRun, reportPage } = await import("../viewer/document.js");
  const held = new Map<string, string>();
  let room = ROOM_FOR_RUNS;
  for (const runId of runsToShow(evaluation)) {
    if (room <= 0) break;
    try {
      const run = embeddedRun({
        ...(await runs.read(runId)),
        resumeCommand: resumeCommand(runId, {}),
      });
      held.set(runId, run);
      room -= run.length;
    } catch (error) {
      // The evaluation stopped before this case.
      if (!hasCode(error, "unknown_run")) throw error;
    }
  }
  return reportPage(workflowPage(evaluation, plan, new Set(held.keys())), held);
}

export async function evaluateWorkflow(plan: WorkflowPlan, flags: Flags): Promise<void> {
  if (flags.json) reserveStdout();
  const { name = `eval-${newRunId().slice(0, 6)}` } = flags;
  // Each run is given its own models, so that those under test do not reach the grader.
  const { model, judge, ...hostFlags } = flags;
  loadDotenv(flags, plan.subject.workflow.definition);
  await checkHostOf(plan.subject, hostFlags);
  if (plan.grader) await checkHostOf(plan.grader, hostFlags);

  await withBatchRuns(hostFlags, async (service) => {
    // First, so that it can be finished even after a crash.
    if (flags.name === undefined)
      inform(
        `Evaluation ${name}. If it is cut short, add --name ${name} to pay only for the rest.`,
      );
    const evaluation = await runWorkflowEvaluation(plan, {
      ...service,
      name,
      watch(batch) {
        // They say nothing of a host or a config that has changed since.
        const kept = batch.runIds.length - batch.unfinished.length;
        if (kept > 0) inform(`Evaluation ${name}: keeping ${plural(kept, "earlier run")}.`);
        return showProgress(batch, flags);
      },
    });
    const { status, passed, errors, errored, usage } = evaluation;
    const stop = errored.find(({ source }) => source === "stopped");
    if (stop) inform(`${stop.code}: ${stop.message}`);
    inform(`${status}: ${formatUsage(usage)} (evaluation ${name})`);
    if (plan.save)
      inform(saveWorkflowBaseline(plan, evaluation) ?? `Wrote ${relative(".", plan.save)}.`);
    save(flags.junit, () => workflowJunit(evaluation, plan));
    if (flags.html !== undefined) {
      const page = await pageOf(evaluation, plan, service.runs);
      save(flags.html, () => page);
    }
    if (flags.json) printJson(evaluation);
    else if (status !== "cancelled") print(workflowText(evaluation, plan));
    if (evaluation.modelLabelled) inform(`warning: ${labelsWarning(evaluation)}`);
    if (errors > 0)
      inform(
        `To run only the cases without a result, give the same command with --name ${shellWord(name)}`,
      );
    process.exitCode = status === "complete" && !passed ? EXIT.failed : EXIT[status];
  });
}
