import type { Command } from "commander";
import { type EvaluateOptions, evaluateWith, planEvaluation } from "../../evaluation/evaluate.js";
import { namesFile } from "../../evaluation/gate.js";
import { liftJudge } from "../../evaluation/lift.js";
import { DEFAULTS } from "../../language/definition.js";
import { load } from "../../runtime/load.js";
import { newRunId } from "../../runtime/run.js";
import { addBudgetFlag } from "../budget.js";
import { type EvaluationFlags, runEvaluation } from "../evaluation.js";
import { toLabels, toNumber } from "../flag-values.js";
import { withJournal } from "../home.js";
import { addHostFlags, modelsOf } from "../host.js";
import { settingsOf } from "../settings.js";

type Flags = EvaluationFlags &
  Omit<EvaluateOptions, "host" | "budget"> & { node: string; cases: string; worse?: boolean };

async function evaluate(file: string, flags: Flags): Promise<void> {
  const { node, cases, expected, repeat, concurrency, minAccuracy, targetAccuracy } = flags;
  const { runId = newRunId(), junit, html } = flags;
  const workflow = await load(file);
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

export function register(program: Command): void {
  const command = program
    .command("eval")
    .description("test one judge alone against expected answers")
    .argument("<file>", "the workflow")
    .requiredOption(
      "--node <label>",
      "a judge, judged router, pick or sift; child/label in a child",
    )
    .requiredOption("--cases <file>", "the cases, as CSV, TSV, JSONL, JSON or YAML")
    .option("--expected <column>", "the column of right answers (default: expected)")
    .option("--labels <list>", "what the cases' labels mean, such as 0=refund,1=other", toLabels)
    .option("--min-accuracy <share>", "fail only below this accuracy, such as 0.9", toNumber)
    .option("--target-accuracy <share>", "recommend the unsure.below that gives it", toNumber)
    .option("--repeat <n>", "ask about each case n times, and measure agreement", toNumber)
    .option("--save <file>", "write each case's scores as a baseline")
    .option("--against <baseline>", "compare with a baseline, or with a judge's earlier run")
    .option("--no-worse", "with --against, fail only on an error or a drop beyond chance")
    .option("--concurrency <n>", `cases at once (default: ${DEFAULTS.concurrency})`, toNumber)
    .option("--run-id <id>", "name the run")
    .option("--reuse <run>", "take an earlier run's replies wherever the request is the same");
  addBudgetFlag(addHostFlags(command))
    .option("--json", "print every figure and every wrong case")
    .option("--junit <file>", "also write JUnit XML")
    .option("--html <file>", "also write a page with charts")
    .option("--quiet", "show no progress")
    .action(evaluate);
}
