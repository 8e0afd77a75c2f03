import type { Command } from "commander";
import { DocketError, messageOf } from "../../base/errors.js";
import { type Json, type JsonObject, setOwn } from "../../base/json.js";
import { parseExactJson } from "../../base/numbers.js";
import { quote } from "../../base/wording.js";
import type { Journal } from "../../journal/store.js";
import type { Models } from "../../protocol/host.js";
import { isFinished } from "../../protocol/outcome.js";
import { hostResponder } from "../../runtime/host-responder.js";
import { type Decisions, runTerminated } from "../../runtime/questions.js";
import { resumeWith } from "../../runtime/resume.js";
import { addRunFlags, type RunFlags, runLocally } from "../foreground.js";
import { withJournal } from "../home.js";
import { modelsOf } from "../host.js";
import { collect, splitAssignment, withFileAnswers } from "../input.js";
import { reportResult } from "../result.js";
import { resumeDue } from "../resume-due.js";
import { returnToRun } from "../stored-run.js";
import { checkTemporalFlags, checkTemporalPackages, type TemporalFlags } from "../temporal.js";

interface Flags extends RunFlags, TemporalFlags {
  answer?: string[];
  file?: string[];
  retry?: string[];
  due?: boolean;
}

function readAnswer(address: string, written: string): Json {
  try {
    return parseExactJson(written);
  } catch (error) {
    throw new DocketError(
      "invalid_answer",
      `The answer for ${quote(address)} is not JSON (${messageOf(error)}). Text needs its own quotes: --answer '${address}="text"'`,
    );
  }
}

function readAnswers(assignments: string[] = []): JsonObject {
  const answers: JsonObject = {};
  for (const assignment of assignments) {
    const [address, written] = splitAssignment("--answer", assignment);
    if (Object.hasOwn(answers, address)) {
      throw new DocketError("invalid_answer", `${quote(address)} is answered twice.`);
    }
    setOwn(answers, address, readAnswer(address, written));
  }
  return answers;
}

function decisionsOf({ answer, file, retry, by }: Flags): Decisions {
  return { answers: withFileAnswers(readAnswers(answer), file), retry, by };
}

function checkModels(flags: Flags, stored: Models): void {
  const given = Object.entries(modelsOf(flags)) as [keyof Models, string][];
  if (given.every(([kind, model]) => stored[kind] === model)) return;
  throw new DocketError(
    "invalid_usage",
    "A run keeps the models that it started with. To change one, start a new run with --reuse.",
  );
}

async function resume(journal: Journal, runId: string, flags: Flags): Promise<void> {
  const decided = decisionsOf(flags);
  const header = journal.reader(runId).header();
  const { status } = journal.standing(runId);
  if (status === "terminated") throw runTerminated(runId);
  const isEvaluation = header.settings?.evaluation !== undefined;
  if (!isEvaluation && isFinished(status)) {
    // It makes no calls, so its host need not even exist any more.
    return reportResult(
      await resumeWith(hostResponder({}), runId, { ...decided, store: journal }),
      flags,
    );
  }
  checkModels(flags, header.models);
  const setup = await returnToRun(header, flags);
  if (isEvaluation) {
    const { resumeEvaluation } = await import("../evaluation.js");
    return resumeEvaluation(journal, header, { ...flags, ...setup.flags }, setup);
  }
  await runLocally(journal, { ...setup, reuse: header.reuse }, flags, (runs, options) =>
    runs.resumeAttached(runId, { ...options, ...decided }),
  );
}

const ONE_RUN_FLAGS = ["answer", "file", "retry", "by", "budget", "step", "model", "judge"];

function checkDueFlags(name: string | undefined, flags: Flags): void {
  const refuse = (message: string): never => {
    throw new DocketError("invalid_usage", message);
  };
  if (!flags.due) refuse("Name the run to resume, such as last, or pass --due.");
  if (name !== undefined) refuse("--due takes every run that is due, so it needs no run's name.");
  if (flags.temporal) refuse("Runs on Temporal wake by themselves, and need no --due.");
  const stray = ONE_RUN_FLAGS.find((flag) => flag in flags);
  if (stray) refuse(`--${stray} is for one run, and cannot be used with --due.`);
}

function dispatch(name: string | undefined, flags: Flags): Promise<void> {
  if (name === undefined || flags.due) {
    checkDueFlags(name, flags);
    return withJournal((journal) => resumeDue(journal, flags));
  }
  if (flags.temporal) return attach(name, flags);
  checkTemporalFlags(flags);
  return withJournal((journal) => resume(journal, journal.find(name), flags));
}

async function attach(name: string, flags: Flags): Promise<void> {
  checkTemporalFlags(flags, ["model", "judge"]);
  const decisions = decisionsOf(flags);
  checkTemporalPackages();
  const { resumeOnTemporal } = await import("../temporal-foreground.js");
  await resumeOnTemporal(name, decisions, flags);
}

export function register(program: Command): void {
  const command = program
    .command("resume")
    .description("go on with a run that stopped or is waiting")
    .argument("[run]", "its id, the start of its id, or last")
    .option("--due", "resume every run whose wait is over or whose question has expired")
    .option("--answer <address=json>", "answer a question (repeatable)", collect)
    .option(
      "--file <address=path>",
      "answer with a file; address.key sets one key (repeatable)",
      collect,
    )
    .option("--by <name>", "who gives the answers, for the journal")
    .option("--retry <address>", "run again a tool whose outcome is unknown (repeatable)", collect)
    .option("--temporal", "the run is on Temporal")
    .option(
      "--files <folder>",
      "with --temporal, the folder of files that is shared with the workers",
    );
  addRunFlags(command).action(dispatch);
}
