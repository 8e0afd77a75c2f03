import type { Command } from "commander";
import { DocketError } from "../../base/errors.js";
import { type EvaluateOptions, evaluateWith, planEvaluation } from "../../evaluation/evaluate.js";
import { namesFile } from "../../evaluation/gate.js";
import { liftJudge } from "../../evaluation/lift.js";
import { type AgentVisit, findAgent } from "../../evaluation/workflows/subject.js";
import { DEFAULTS } from "../../language/definition.js";
import type { AnyWorkflow } from "../../language/workflow.js";
import { load } from "../../runtime/load.js";
import { newRunId } from "../../runtime/run.js";
import { addBudgetFlag, readBudget } from "../budget.js";
import { type EvaluationFlags, runEvaluation } from "../evaluation.js";
import { refuseReplacing, toLabels, toNumber } from "../flag-values.js";
import { withJournal } from "../home.js";
import { addHostFlags, modelsOf } from "../host.js";
import { settingsOf } from "../settings.js";

type Flags = EvaluationFlags &
  Omit<EvaluateOptions, "host" | "budget"> & {
    node?: string;
    cases: string;
    worse?: boolean;
    name?: string;
    grader?: string;
    graderModel?: string;
  };

const JUDGE_FLAGS = {
  labels: "--labels",
  targetAccuracy: "--target-accuracy",
  runId: "--run-id",
  reuse: "--reuse",
};
const WORKFLOW_FLAGS = { grader: "--grader", graderModel: "--grader-model", name: "--name" };

function refuseFlags(flags: Flags, unfit: Record<string, string>, why: string): void {
  const [, flag] = Object.entries(unfit).find(([key]) => key in flags) ?? [];
  if (flag) throw new DocketError("invalid_usage", `${flag} ${why}`);
}

async function evaluateJudge(workflow: AnyWorkflow, node: string, flags: Flags): Promise<void> {
  refuseFlags(flags, WORKFLOW_FLAGS, "is for a whole workflow or an agent, and not for a judge.");
  const { cases, expected, repeat, concurrency, minAccuracy, targetAccuracy } = flags;
  const { runId = newRunId(), junit, html } = flags;
  await withJournal(async (journal) => {
    const reuse = flags.reuse === undefined ? undefined : journal.find(flags.reuse);
    const isRun = flags.against !== undefined && !namesFile(flags.against);
    const against = isRun ? journal.find(flags.against as string) : flags.against;
    const goals = {
      expected,
      labels: flags.labels,
      repeat,
      concurrency,
      minAccuracy,
      targetAccuracy,
      against,
      save: flags.save,
      noWorse: flags.worse === false,
      store: journal,
    };
    const plan = await planEvaluation(workflow, node, cases, goals);
    const { definition } = liftJudge(workflow, node);
    const settings = {
      ...settingsOf(flags),
      cases,
      ...(junit && { junit }),
      ...(html && { html }),
    };
    const fixed = { store: journal, runId, reuse, concurrency, models: modelsOf(flags), settings };
    await runEvaluation({ journal, runId, plan, definition }, flags, (responder, options) =>
      evaluateWith(responder, workflow, plan, { ...options, ...fixed }),
    );
  });
}

async function evaluateRuns(
  workflow: AnyWorkflow,
  agent: AgentVisit | undefined,
  flags: Flags,
): Promise<void> {
  refuseFlags(flags, JUDGE_FLAGS, "is only for a judge, named with --node.");
  if (flags.grader === undefined)
    refuseFlags(flags, { graderModel: "--grader-model" }, "needs --grader.");
  const { planWorkflowEvaluation } = await import("../../evaluation/workflows/evaluate.js");
  const { evaluateWorkflow } = await import("../workflow-evaluation.js");
  const plan = planWorkflowEvaluation(workflow, flags.cases, {
    ...flags,
    agent,
    grader: flags.grader === undefined ? undefined : await load(flags.grader),
    models: modelsOf(flags),
    budget: readBudget(flags.budget),
    noWorse: flags.worse === false,
  });
  await evaluateWorkflow(plan, flags);
}

async function evaluate(file: string, flags: Flags): Promise<void> {
  refuseReplacing([flags.junit, flags.html], [file, flags.cases, flags.grader, flags.against]);
  const workflow = await load(file);
  const { node } = flags;
  const agent = node === undefined ? undefined : findAgent(workflow.definition, node);
  if (node === undefined || agent) await evaluateRuns(workflow, agent, flags);
  else await evaluateJudge(workflow, node, flags);
}

export function register(program: Command): void {
  const command = program
    .command("eval")
    .description("score a workflow, or one of its agents or judges, on cases")
    .argument("<file>", "the workflow")
    .option(
      "--node <label>",
      "only this agent, judge, judged router, pick or sift; child/label in a child",
    )
    .requiredOption("--cases <file>", "the cases, as CSV, TSV, JSONL, JSON or YAML")
    .option("--expected <column>", "the column of right answers (default: expected)")
    .option("--grader <file>", "a workflow that scores each run of a workflow or an agent")
    .option("--grader-model <model>", "the model for all of the grader's judges and agents")
    .option("--labels <list>", "what a judge's labels mean, such as 0=refund,1=other", toLabels)
    .option("--min-accuracy <share>", "fail only below this accuracy, such as 0.9", toNumber)
    .option("--target-accuracy <share>", "recommend the unsure.below that gives it", toNumber)
    .option("--repeat <n>", "run each case n times, and measure agreement", toNumber)
    .option("--save <file>", "write each case's scores as a baseline")
    .option("--against <baseline>", "compare with a baseline, or with a judge's earlier run")
    .option("--no-worse", "with --against, fail only on an error or a drop beyond chance")
    .option("--concurrency <n>", `cases at once (default: ${DEFAULTS.concurrency})`, toNumber)
    .option("--name <name>", "name a workflow's or an agent's evaluation, or finish that one")
    .option("--run-id <id>", "name a judge's run")
    .option(
      "--reuse <run>",
      "for a judge, take an earlier run's replies wherever the request is the same",
    );
  addBudgetFlag(addHostFlags(command))
    .option("--json", "print every figure and every wrong case")
    .option("--junit <file>", "also write JUnit XML")
    .option("--html <file>", "also write a page")
    .option("--quiet", "show no progress")
    .action(evaluate);
}
