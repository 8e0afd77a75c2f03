// `docket record --node`: a judge's cases from stored runs.
import { DocketError, hasCode } from "../base/errors.js";
import { canonicalJson, type Json } from "../base/json.js";
import { listOf, plural, quote } from "../base/wording.js";
import { isModelLabelled } from "../check/cases/cases.js";
import { casesOf, type RecordedCase } from "../evaluation/cases/collect.js";
import { appendCases, casesText, checkCasesFile } from "../evaluation/cases/recorded-file.js";
import type { CorrectionsOf } from "../protocol/judgements.js";
import type { RunRecord } from "../protocol/run-record.js";
import { indexCorrections } from "../runs/corrections.js";
import { isTraffic } from "../runs/traffic.js";
import { withJournal } from "./home.js";
import { inform } from "./output.js";
import { deliver, type Origin, type OutputFlags, redactionFor } from "./recording.js";
import { forEachRecord, type RecordFlags } from "./records.js";
import type { FilterFlags } from "./run-filters.js";

export interface CaseFlags extends RecordFlags, FilterFlags, OutputFlags {
  append?: boolean;
}

interface Collected {
  cases: RecordedCase[];
  /** The runs that have the judge, and their workflows' names. */
  runs: (Origin & { runId: string })[];
  workflows: Set<string>;
  /** Why each of the other runs was passed over. */
  refusals: DocketError[];
  unconfirmed: number;
}

async function collect(names: string[], label: string, flags: CaseFlags): Promise<Collected> {
  const correctionsOf: CorrectionsOf = flags.temporal
    ? () => ({})
    : await withJournal(indexCorrections);
  const all: Collected = {
    cases: [],
    runs: [],
    workflows: new Set(),
    refusals: [],
    unconfirmed: 0,
  };
  const isChosen = names.length > 0 || flags.workflow !== undefined;
  async function add(record: RunRecord): Promise<void> {
    const { runId, file, settings, definition } = record;
    if (names.length === 0 && !isTraffic(record)) return;
    try {
      const { cases, unconfirmed } = await casesOf(record, label, correctionsOf);
      for (const found of cases) all.cases.push(found);
      all.unconfirmed += unconfirmed;
      all.runs.push({ runId, file, settings: { ...settings, evaluation: null } });
      all.workflows.add(definition.name);
    } catch (error) {
      if (!hasCode(error, "unknown_node")) throw error;
      all.refusals.push(error);
    }
  }
  await forEachRecord(names, flags, add);
  if (all.runs.length === 0)
    throw all.refusals.at(-1) ?? new DocketError("no_cases", "There is no such run.");
  if (!isChosen && all.workflows.size > 1) {
    const workflows = listOf([...all.workflows].map(quote), "and");
    const message = `The workflows ${workflows} each have a judge ${quote(label)}. Choose one with --workflow.`;
    throw new DocketError("ambiguous_node", message);
  }
  return all;
}

/** One for each state: the first that a person labelled, or else the first. */
function distinct(cases: RecordedCase[]): RecordedCase[] {
  const byState = new Map<string, RecordedCase>();
  for (const found of cases) {
    const key = canonicalJson(found.state);
    const known = byState.get(key);
    if (!known || (isModelLabelled(known.about) && !isModelLabelled(found.about)))
      byState.set(key, found);
  }
  return [...byState.values()];
}

function append(cases: RecordedCase[], file: string): RecordedCase[] {
  const { added, outdated } = appendCases(cases, file);
  inform(`Added ${plural(added.length, "case")} to ${file}.`);
  if (outdated > 0) {
    inform(
      `warning: For ${plural(outdated, "model-labelled case")} in ${file} there is now a person's label. --append changes no row; --force writes the file anew.`,
    );
  }
  return added;
}

export async function recordCases(names: string[], label: string, flags: CaseFlags): Promise<void> {
  const { output } = flags;
  if (output !== undefined) checkCasesFile(output);
  else if (flags.append) throw new DocketError("invalid_usage", "--append needs -o FILE.");
  const { cases: all, runs, refusals, unconfirmed } = await collect(names, label, flags);
  const local = `${plural(unconfirmed, "local answer")} that nobody has confirmed`;
  if (all.length === 0) {
    const where =
      runs.length === 1 ? `the run ${quote(runs[0]?.runId)}` : plural(runs.length, "run");
    const but = unconfirmed > 0 ? `, but for ${local}` : "";
    throw new DocketError("no_cases", `${quote(label)} gave no answer in ${where}${but}.`);
  }
  const cases = distinct(redactionFor(runs)(all as unknown as Json) as unknown as RecordedCase[]);
  let written = cases;
  if (flags.append) written = append(cases, output as string);
  else deliver(casesText(cases, output), plural(cases.length, "case"), flags);

  const leftOut = [
    all.length > written.length && plural(all.length - written.length, "duplicate"),
    unconfirmed > 0 && local,
    refusals.length > 0 && `${plural(refusals.length, "run")} without that judge`,
  ].filter((part) => part !== false);
  if (leftOut.length > 0) inform(`Left out ${listOf(leftOut, "and")}.`);
  const byModel = written.filter(({ about }) => isModelLabelled(about)).length;
  if (byModel > 0) {
    inform(
      `Model-labelled: ${byModel} of ${written.length}. Correct them, in the file or in \`docket view\`, before you evaluate the judge.`,
    );
  }
}
