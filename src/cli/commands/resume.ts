import type { Command } from "commander";
import { DocketError, messageOf } from "../../base/errors.js";
import { type Json, type JsonObject, setOwn } from "../../base/json.js";
import { parseExactJson } from "../../base/numbers.js";
import { quote } from "../../base/wording.js";
import type { Journal } from "../../journal/store.js";
import type { Models } from "../../protocol/host.js";
import { isFinished } from "../../protocol/outcome.js";
import { hostResponder } from "../../runtime/host-responder.js";
import { resumeWith } from "../../runtime/resume.js";
import { addDriveFlags, type DriveFlags, drive, scenarioOf } from "../drive.js";
import { withJournal } from "../home.js";
import { modelsOf } from "../host.js";
import { collect, splitAssignment } from "../input.js";
import { reportResult } from "../result.js";
import { absolutePaths, returnToDirectory, type Settings } from "../settings.js";
import { checkTemporalFlags, prepareTemporal, type TemporalFlags } from "../temporal.js";

interface Flags extends DriveFlags, TemporalFlags {
  answer?: string[];
  retry?: string[];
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

function checkModels(flags: Flags, stored: Models): void {
  const given = Object.entries(modelsOf(flags)) as [keyof Models, string][];
  if (given.every(([kind, model]) => stored[kind] === model)) return;
  throw new DocketError(
    "invalid_usage",
    "A run keeps the models that it started with. To change one, start a new run with --reuse.",
  );
}

async function resume(journal: Journal, runId: string, flags: Flags): Promise<void> {
  const decided = {
    store: journal,
    answers: readAnswers(flags.answer),
    retry: flags.retry,
    by: flags.by,
  };
  const header = journal.reader(runId).header();
  const isEvaluation = header.settings?.evaluation !== undefined;
  if (!isEvaluation && isFinished(journal.summary(runId).status)) {
    // It makes no calls, so its host need not even exist any more.
    return reportResult(await resumeWith(hostResponder({}), runId, decided), flags);
  }
  const { definition, file, models, reuse } = header;
  const settings: Settings = header.settings ?? {};
  checkModels(flags, models);
  const given = absolutePaths(flags);
  returnToDirectory(settings);
  const live = given.host ?? given.config;
  const scenario = file && !live ? await scenarioOf(file, settings.scenario) : undefined;
  const repeat = Object.entries(given).flatMap(([name, path]) => [`--${name}`, path]);
  const merged = { ...flags, ...settings, ...given, model: models.agent, judge: models.judge };
  if (isEvaluation) {
    const { resumeEvaluation } = await import("../evaluation.js");
    return resumeEvaluation(journal, header, merged, repeat);
  }
  await drive(
    { journal, runId, definition, scenario, reuse, repeat },
    merged,
    (responder, options) => resumeWith(responder, runId, { ...options, ...decided }),
  );
}

async function attach(name: string, flags: Flags): Promise<void> {
  checkTemporalFlags(flags, ["model", "judge"]);
  const decisions = { answers: readAnswers(flags.answer), retry: flags.retry, by: flags.by };
  prepareTemporal();
  const { resumeOnTemporal } = await import("../temporal-drive.js");
  await resumeOnTemporal(name, decisions, flags);
}

export function register(program: Command): void {
  const command = program
    .command("resume")
    .description("go on with a run that stopped or is waiting")
    .argument("<run>", "its id, the start of its id, or last")
    .option("--answer <address=json>", "answer a question (repeatable)", collect)
    .option("--by <name>", "who gives the answers, for the journal")
    .option("--retry <address>", "run again a tool whose outcome is unknown (repeatable)", collect)
    .option("--temporal", "the run is on Temporal");
  addDriveFlags(command).action((name: string, flags: Flags) =>
    flags.temporal
      ? attach(name, flags)
      : withJournal((journal) => resume(journal, journal.find(name), flags)),
  );
}
