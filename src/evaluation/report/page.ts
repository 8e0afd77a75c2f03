// An evaluation of a judge as one page with no script.
import { getOwn } from "../../base/json.js";
import { sum } from "../../base/statistics.js";
import { plural } from "../../base/wording.js";
import { questionsOf } from "../../check/cases/expected.js";
import { escapeMarkup, htmlText } from "../../markup/escape.js";
import { htmlPage } from "../../markup/html.js";
import { formatCost, formatTokens } from "../../runs/tree/describe.js";
import type { Scored } from "../evaluate.js";
import type { BaselineComparison } from "../gate.js";
import type { Plan } from "../plan.js";
import { type Evaluation, type QuestionScores, scoreAnswered } from "../scores.js";
import { advice } from "./advice.js";
import { card, legend, note, pair, table } from "./cards.js";
import { caseFields } from "./case-fields.js";
import { CaseMarkup } from "./case-markup.js";
import { confusionMatrix, reliabilityDiagram, thresholdCurve } from "./charts.js";
import { comparisonTable, P_VALUE_LEGEND } from "./gate.js";
import { localSummary } from "./local.js";
import { reasonsFor } from "./reasons.js";
import { STYLE } from "./style.js";
import {
  caseLists,
  caseName,
  confusionTable,
  figures,
  labelsWarning,
  labelTable,
  percent,
  span,
  summary,
  thresholdTable,
  toTheMinute,
  verdictOn,
} from "./wording.js";
import { WrongAnswers } from "./wrong-answers.js";

const MOST_CONFUSIONS = 50;
/** With more labels, the weakest are listed first. */
const FEW_LABELS = 12;
/** In pixels. A wider matrix takes the page's width. */
const NARROW_MATRIX = 480;

/** What the journal knows of an evaluation. The files are named as the page is to show them. */
export interface Origin {
  startedAt: number;
  workflow?: string;
  cases?: string;
  host?: string;
}

interface Question {
  id: string;
  /** Undefined if the run stopped before any answer. */
  scores: QuestionScores | undefined;
  /** The answers that were expected, which is more than `scores` counts if the run stopped. */
  expected: number;
  wrong: WrongAnswers;
}

/** A case that a stopped run never asked about says nothing of the judge. */
function questionsToShow({ evaluation, sheet }: Scored): Question[] {
  return Object.entries(evaluation.questions).map(([id, whole], position) => {
    const { agreement, unstable, comparison, total } = whole;
    const answered = evaluation.status === "complete" ? whole : scoreAnswered(sheet, id);
    const scores = answered && { ...answered, agreement, unstable, comparison };
    const wrong = new WrongAnswers(`wrong-${position}`, scores?.wrong ?? []);
    return { id, scores, expected: total, wrong };
  });
}

function header({ evaluation, sheet }: Scored, origin: Origin): string[] {
  const { node, runId, status, passed, cases, usage } = evaluation;
  const { answered, asked } = sheet.models;
  const models = [...(answered.size > 0 ? answered : asked)].join(", ");
  const facts = {
    Node: `the ${sheet.plan.judge.node.node} ${node}${origin.workflow ? ` of ${origin.workflow}` : ""}`,
    Cases: [origin.cases, status === "complete" ? summary(evaluation) : plural(cases, "case")]
      .filter(Boolean)
      .join(": "),
    Model: models || `not named by ${origin.host ?? "the host"}`,
    Started: toTheMinute(origin.startedAt),
    Used: [plural(usage.judgeRequests, "judge request"), formatTokens(usage), formatCost(usage)]
      .filter(Boolean)
      .join(", "),
    Run: runId,
  };
  const rows = Object.entries(facts).map(
    ([name, text]) => `<div><dt>${name}</dt><dd>${htmlText(text)}</dd></div>`,
  );
  const [tone, verdict] = passed
    ? ["good", "passed"]
    : ["bad", status === "complete" ? "failed" : "stopped"];
  const reasons = reasonsFor(evaluation, sheet.plan).map((text) => `<p>${htmlText(text)}</p>`);
  const warning = labelsWarning(evaluation);
  return [
    `<header><h1>${escapeMarkup(node)} <span class="badge ${tone}">${verdict}</span></h1>
<dl class="fields">${rows.join("")}</dl></header>`,
    `<div class="card verdict ${tone}">${reasons.join("")}</div>`,
    ...(warning ? [note(warning)] : []),
  ];
}

function headline(scores: QuestionScores, expected: number): string {
  const { accuracy, correct, total, interval, agreement, confusion } = scores;
  const answered = sum(Object.values(confusion).flatMap((row) => Object.values(row)));
  const missing = expected - answered;
  const isPartial = total < expected;
  const details = [
    `${correct} of ${total}`,
    missing > 0 && (isPartial ? `${missing} not answered` : `${missing} lost to errors`),
    `95% interval ${span(interval)}`,
  ];
  const entries = [
    [
      isPartial ? "accuracy so far" : "accuracy",
      `${percent(accuracy)} <small>${details.filter(Boolean).join(", ")}</small>`,
    ],
    ...figures(scores),
  ];
  if (agreement !== undefined) entries.push(["agreement between repeats", percent(agreement)]);
  const items = entries.map(([name, value]) => `<div><dt>${name}</dt><dd>${value}</dd></div>`);
  return `<dl class="card figures">${items.join("")}</dl>`;
}

function thresholdCards(scores: QuestionScores): string {
  return pair(
    card(
      "Threshold curve",
      thresholdCurve(scores),
      legend(
        '<b class="decided">Share decided</b>, and <b class="accuracy">accuracy</b> on it with its 95% interval.',
      ),
      `<details><summary class="legend">As a table</summary>${table(thresholdTable(scores.thresholds))}</details>`,
    ),
    card(
      "Reliability diagram",
      reliabilityDiagram(scores),
      legend(
        '<b class="accuracy">Accuracy</b> below the dashed line is overconfidence. A larger dot has more cases.',
      ),
    ),
  );
}

function labelCards(scores: QuestionScores, { link }: WrongAnswers): string[] {
  const labels = Object.entries(scores.labels);
  const weakestFirst = labels.toSorted(([, a], [, b]) => a.f1 - b.f1);
  const confusions = confusionTable(scores, MOST_CONFUSIONS);
  const toCases = (cell: string, row: string[]): string =>
    row === confusions[0] ? cell : link(row[0], row[1], htmlText(cell));
  const tables = [
    labels.length > FEW_LABELS
      ? card("Labels, the weakest first", table(labelTable(weakestFirst)))
      : card("Labels", table(labelTable(labels))),
    ...(confusions.length > 1 ? [card("Commonest confusions", table(confusions, toCases))] : []),
  ];
  const { svg, width } = confusionMatrix(scores, link);
  const matrix = card(
    "Confusion matrix",
    svg,
    legend(
      "Each row is an expected label, and each column an answer. A red cell leads to its cases.",
    ),
  );
  return width > NARROW_MATRIX
    ? [pair(...tables), matrix]
    : [pair(matrix, `<div class="stack">${tables.join("\n")}</div>`)];
}

function questionParts(question: Question, plan: Plan, cases: CaseMarkup): string[] {
  const { id, scores, expected, wrong } = question;
  const wording = getOwn(questionsOf(plan.judge), id)?.instructions ?? "";
  const heading = `<header><h2><span class="muted">Question</span> ${escapeMarkup(id)}</h2>
<p class="muted">${htmlText(wording)}</p></header>`;
  if (!scores) return [heading, note("No case has been answered.")];
  const { recommendation, comparison, local, total } = scores;
  const lists = caseLists(scores).map(([title, entries]) => {
    const items = entries.map((entry) => `<li>${htmlText(caseName(entry))}</li>`);
    return card(title, `<ul class="scroll" tabindex="0">${items.join("")}</ul>`);
  });
  return [
    heading,
    headline(scores, expected),
    ...(local ? [note(localSummary(local, total))] : []),
    // A gate has its own, one-sided verdict.
    ...(comparison && !plan.noWorse ? [note(verdictOn(comparison))] : []),
    ...(recommendation ? [note(advice(recommendation, plan.judge.node, id))] : []),
    ...wrong.cards(cases),
    ...(lists.length > 0 ? [pair(...lists)] : []),
    ...labelCards(scores, wrong),
    thresholdCards(scores),
  ];
}

function comparisonCard(comparison: BaselineComparison): string {
  const { against } = comparison;
  return card(
    "Against the baseline",
    legend(htmlText(against)),
    table(comparisonTable(comparison)),
    legend(P_VALUE_LEGEND),
  );
}

/** What stopped the run is said once, at the top, and not for each case that it kept from being asked. */
function errorCards({ errored, status, error }: Evaluation): string[] {
  const stop = status === "complete" ? undefined : (error?.code ?? "cancelled");
  const rows = errored
    .filter(({ code }) => code !== stop)
    .map(({ name, code, message }) => [name, code, message]);
  return rows.length > 0 ? [card("Errors", table([["case", "code", "message"], ...rows]))] : [];
}

export function evaluationPage(scored: Scored, origin: Origin): string {
  const { evaluation, sheet } = scored;
  const questions = questionsToShow(scored);
  const listed = questions.flatMap(({ wrong }) => wrong.listed);
  const cases = new CaseMarkup(caseFields(sheet.plan, listed));
  const parts = [
    ...header(scored, origin),
    ...(evaluation.comparison ? [comparisonCard(evaluation.comparison)] : []),
    ...questions.flatMap((question) => questionParts(question, sheet.plan, cases)),
    ...errorCards(evaluation),
    ...cases.sharedCards(),
  ];
  return htmlPage({
    title: `Evaluation of ${evaluation.node}`,
    body: `<main>${parts.join("\n")}</main>`,
    style: STYLE + questions.map(({ wrong }) => wrong.style).join(""),
  });
}
