// An evaluation for the terminal. Long lists are cut: the JSON has them whole.
import { getOwn, toText } from "../../base/json.js";
import { plural } from "../../base/wording.js";
import type { Plan } from "../plan.js";
import type { Evaluation, QuestionScores, WrongAnswer } from "../scores.js";
import { advice } from "./advice.js";
import { caseFields, type Field } from "./case-fields.js";
import { comparisonLines, gateRule } from "./gate.js";
import { columns, firstOf, MOST_ROWS, oneLine, section } from "./layout.js";
import { localSummary } from "./local.js";
import {
  caseLists,
  caseName,
  confusionTable,
  decimal,
  figures,
  labelTable,
  percent,
  span,
  summary,
  thresholdTable,
  verdictOn,
} from "./wording.js";

const MATRIX_LABELS = 8;
/** With its indent, it fills 80 columns. */
const EXCERPT = 72;

function wrongLines(entry: WrongAnswer, fields: Field[] = []): string[] {
  const { confidence, expected, answer, local } = entry;
  const shown = fields
    .map(({ key, value }) => (fields.length > 1 ? `${key}: ${toText(value)}` : toText(value)))
    .join("; ");
  const characters = [...oneLine(`${caseName(entry)}: ${shown}`)];
  const cut = characters.length > EXCERPT ? [...characters.slice(0, EXCERPT - 1), "…"] : characters;
  return [
    `${decimal(confidence, 2)}  ${oneLine(`expected ${expected}, answered ${answer}${local ? " locally" : ""}`)}`,
    `      ${cut.join("")}`,
  ];
}

function labelSections(scores: QuestionScores): string[] {
  const labels = Object.entries(scores.labels);
  if (labels.length > MATRIX_LABELS) {
    const weakest = labels.toSorted(([, a], [, b]) => a.f1 - b.f1).slice(0, MOST_ROWS);
    const heading = labels.length > MOST_ROWS ? `The weakest of ${labels.length} labels` : "Labels";
    const confusions = confusionTable(scores, MOST_ROWS);
    return [
      ...section(heading, columns(labelTable(weakest))),
      ...section("Commonest confusions", confusions.length > 1 ? columns(confusions) : []),
    ];
  }
  const names = labels.map(([label]) => label);
  const matrix = Object.entries(scores.confusion).map(([expected, row]) => [
    expected,
    ...names.map((given) => String(getOwn(row, given) ?? 0)),
  ]);
  return [
    ...section("Labels", columns(labelTable(labels))),
    ...section("Confusion matrix", columns([["expected ↓ answered →", ...names], ...matrix])),
  ];
}

function questionLines(id: string, scores: QuestionScores, plan: Plan): string[] {
  const { accuracy, correct, total, interval, agreement, recommendation, comparison, wrong } =
    scores;
  const fields = caseFields(plan, wrong.slice(0, MOST_ROWS));
  return [
    "",
    `${id}: accuracy ${percent(accuracy)} (${correct} of ${total}), 95% interval ${span(interval)}`,
    figures(scores)
      .map((figure) => figure.join(" "))
      .join(", "),
    ...(agreement === undefined ? [] : [`agreement between repeats ${percent(agreement)}`]),
    ...(scores.local ? [localSummary(scores.local, total)] : []),
    ...labelSections(scores),
    ...section("Thresholds", columns(thresholdTable(scores.thresholds))),
    ...section(
      `${plural(wrong.length, "wrong answer")}, the most confident first`,
      firstOf(wrong, (entry) => wrongLines(entry, fields.get(entry))),
    ),
    ...caseLists(scores).flatMap(([heading, cases]) =>
      section(
        heading,
        firstOf(cases, (entry) => oneLine(caseName(entry))),
      ),
    ),
    // A gate has its own, one-sided verdict.
    ...(comparison && !plan.noWorse ? ["", verdictOn(comparison)] : []),
    ...(recommendation ? ["", advice(recommendation, plan.judge.node, id)] : []),
  ];
}

export function evaluationText(evaluation: Evaluation, plan: Plan): string {
  const { minAccuracy, noWorse } = plan;
  const { node, questions, comparison, errored, passed } = evaluation;
  const accuracies = Object.entries(questions).map(
    ([id, { accuracy }]) => `${id} ${percent(accuracy)}`,
  );
  const isAnyWrong = Object.values(questions).some(({ wrong }) => wrong.length > 0);
  const strict = isAnyWrong && !noWorse ? " (minimum 100% without --min-accuracy)" : "";
  const minimum = minAccuracy === undefined ? strict : ` (minimum ${percent(minAccuracy)})`;
  const gate = noWorse && comparison ? `${gateRule(comparison)}; ` : "";
  return [
    `${node}: ${summary(evaluation)}`,
    ...Object.entries(questions).flatMap(([id, scores]) => questionLines(id, scores, plan)),
    ...(comparison ? comparisonLines(comparison) : []),
    ...section(
      "Errors",
      firstOf(errored, ({ name, code, message }) => oneLine(`${name}: ${code}: ${message}`)),
    ),
    "",
    `${passed ? "Passed" : "Failed"}: ${accuracies.join(", ")}${minimum}; ${gate}${summary(evaluation)}.`,
  ].join("\n");
}
