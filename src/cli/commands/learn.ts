import { setImmediate } from "node:timers/promises";
import { type Command, Option } from "commander";
import { DocketError } from "../../base/errors.js";
import { writeText } from "../../base/files.js";
import { quote } from "../../base/wording.js";
import { findJudge } from "../../evaluation/lift.js";
import {
  auditText,
  type LearningReport,
  learningPage,
  learningText,
} from "../../evaluation/report/learning.js";
import { judgedIn, questionsToLearn, readLabelled } from "../../evaluation/teaching.js";
import type { Questions } from "../../language/questions.js";
import { withEmbeddings } from "../../learning/embed.js";
import { checkReplaceable, readModel, writeModel } from "../../learning/file.js";
import { auditOf, type Judged, savingsOn } from "../../learning/history.js";
import { checkAudit } from "../../learning/judge.js";
import { learn } from "../../learning/learn.js";
import { indexCorrections } from "../../runs/corrections.js";
import { load } from "../../runtime/load.js";
import { refuseReplacing, toLabels, toNumber } from "../flag-values.js";
import { withJournal } from "../home.js";
import { openEmbeddings } from "../host.js";
import { EXIT, inform, print, printJson } from "../output.js";
import { addRecordFlags, forEachRecord, type RecordFlags } from "../records.js";
import { addFilterFlags, type FilterFlags } from "../run-filters.js";

interface Flags extends FilterFlags, RecordFlags {
  node?: string;
  cases?: string;
  fromRuns?: boolean;
  expected?: string;
  labels?: Record<string, string>;
  target: number;
  audit: number;
  seed: number;
  embeddings?: string;
  config?: string;
  output?: string;
  check?: string;
  html?: string;
  json?: boolean;
  quiet?: boolean;
}

function refuse(message: string): never {
  throw new DocketError("invalid_usage", message);
}

/** Oldest first, so that the same journal gives the same file. */
async function judgedInRuns(questions: Questions, flags: Flags): Promise<Judged[]> {
  const { byRun, correctionsOf } = await withJournal(async (journal) => ({
    byRun: new Map(journal.correctedRuns().map((runId) => [runId, journal.corrections(runId)])),
    correctionsOf: await indexCorrections(journal),
  }));
  const judged: Judged[] = [];
  await forEachRecord([], flags, async (record) => {
    const corrections = byRun.get(record.runId) ?? [];
    for (const found of judgedIn(record, questions, corrections, correctionsOf)) judged.push(found);
  });
  return judged;
}

/** A line for each fifth of the work. */
function progressOf(work: string, { quiet }: Flags): (done: number) => Promise<void> {
  let shown = 0;
  return async (done) => {
    const fifths = Math.floor(done * 5 + 1e-9);
    if (fifths > shown && !quiet) inform(`${work}: ${fifths * 20}%`);
    shown = fifths;
    // Lets the line be written, and Ctrl-C be heard.
    await setImmediate();
  };
}

async function check(file: string, flags: Flags): Promise<void> {
  const model = readModel(file);
  const audit = auditOf(model, await judgedInRuns(model.questions, flags));
  if (flags.json) printJson(audit);
  else print(auditText(audit));
  if (audit.outcome === "broken") process.exitCode = EXIT.failed;
}

async function learnJudge(file: string | undefined, flags: Flags): Promise<void> {
  const { node, cases: casesFile, fromRuns, output, target, audit, seed } = flags;
  if (file === undefined || node === undefined || output === undefined) {
    refuse("Name a workflow, its judge with --node, and the file to write with -o.");
  }
  if (casesFile === undefined && !fromRuns) refuse("Give --cases FILE, or --from-runs.");
  if (!(target > 0 && target < 1))
    refuse(`--target is between 0 and 1, such as 0.95, not ${target}.`);
  checkAudit(audit);
  checkReplaceable(output);
  refuseReplacing([flags.html], [file, casesFile, output]);
  const { definition } = await load(file);
  const judge = findJudge(definition, node);
  const questions = questionsToLearn(judge);
  const judged = await judgedInRuns(questions, flags);
  const cases =
    casesFile === undefined ? undefined : await readLabelled(definition, judge, casesFile, flags);
  const labelled = cases ?? judged;
  if (fromRuns && judged.length === 0 && !flags.quiet) {
    inform(
      `No run in the journal has an answer of the real judge to the questions that ${quote(judge.name)} asks now.`,
    );
  }

  const embedded =
    flags.embeddings === undefined
      ? undefined
      : await withEmbeddings(
          labelled,
          flags.embeddings,
          await openEmbeddings(flags, definition),
          progressOf("Embedding", flags),
        );
  const onProgress = progressOf("Training", flags);
  const { model, ...figures } = await learn(questions, embedded?.cases ?? labelled, {
    target,
    seed,
    onProgress,
  });
  const embeddingUsd = (embedded?.usage.costUsd ?? 0) / labelled.length;
  const report: LearningReport = {
    ...figures,
    node: judge.name,
    target,
    labels: fromRuns ? "judge" : "cases",
    reviewed: fromRuns ? judged.filter(({ isReviewed }) => isReviewed).length : undefined,
    trainOnly: fromRuns ? judged.filter(({ isFair }) => !isFair).length : undefined,
    modelLabelled: cases?.filter(({ modelLabelled }) => modelLabelled).length || undefined,
    file: model && output,
    savings: model && savingsOn(model, judged, figures.share * (1 - audit), embeddingUsd),
    usage: embedded?.usage,
  };
  if (model) {
    const embeddings = embedded && {
      model: flags.embeddings as string,
      dimensions: embedded.dimensions,
    };
    writeModel(output, { ...model, label: judge.node.label, target, audit, embeddings });
  }
  if (flags.html !== undefined) writeText(flags.html, learningPage(report));
  if (flags.json) printJson(report);
  else print(learningText(report));
  if (model) inform(`Wrote ${output}. Use it with --learned, or under "learned" in the config.`);
  else process.exitCode = EXIT.failed;
}

export function register(program: Command): void {
  const command = program
    .command("learn")
    .description("train a small local judge that answers when it is sure enough")
    .argument("[file]", "the workflow")
    .option("--node <label>", "a judge or a judged router; child/label in a child")
    .option("--cases <file>", "labelled cases, as for docket eval")
    .addOption(
      new Option(
        "--from-runs",
        "learn from the real judge's answers in the journal, as corrected",
      ).conflicts("cases"),
    )
    .option("--expected <column>", "the column of right answers (default: expected)")
    .option("--labels <list>", "what the cases' labels mean, such as 0=refund,1=other", toLabels)
    .option("--target <share>", "the share of its answers that must agree", toNumber, 0.95)
    .option(
      "--audit <share>",
      "the share of requests that go to the real judge anyway",
      toNumber,
      0.02,
    )
    .option("--embeddings <model>", "also use this model's embeddings")
    .option("--config <file>", "the config to use instead of docket.config.yaml")
    .option("--seed <n>", "the same cases and seed give the same file", toNumber, 1)
    .option("-o, --output <file>", "the learned judge to write, such as triage.learned")
    .addOption(
      new Option("--check <file>", "compare a learned judge with its audits").conflicts([
        "cases",
        "fromRuns",
        "output",
      ]),
    )
    .option("--json", "print the figures as JSON")
    .option("--html <file>", "also write a page that draws the share against the target")
    .option("--quiet", "show no progress");
  addRecordFlags(addFilterFlags(command)).action((file: string | undefined, flags: Flags) =>
    flags.check === undefined ? learnJudge(file, flags) : check(flags.check, flags),
  );
}
