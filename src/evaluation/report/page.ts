// An evaluation as one page with no script.
import { toText } from "../../base/json.js";
import { shortened } from "../../base/printable.js";
import { plural } from "../../base/wording.js";
import { escapeMarkup, htmlText } from "../../markup/escape.js";
import { htmlPage } from "../../markup/html.js";
import type { Evaluation, QuestionScores, WrongAnswer } from "../scores.js";
import { card, legend, note, pair, table } from "./cards.js";
import { confusionMatrix, reliabilityDiagram, thresholdCurve } from "./charts.js";
import { STYLE } from "./style.js";
import {
  advice,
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

const MOST_CONFUSIONS = 50;
const LONGEST_STATE = 1000;
/** With more labels the matrix takes the page's width, and the commonest confusions are listed. */
const FEW_LABELS = 12;

function headline(scores: QuestionScores): string {
  const { accuracy, correct, total, interval, agreement } = scores;
  const detail = `<small>${correct} of ${total}, 95% interval ${span(interval)}</small>`;
  const entries = [["accuracy", `${percent(accuracy)} ${detail}`], ...figures(scores)];
  if (agreement !== undefined) entries.push(["agreement between repeats", percent(agreement)]);
  const items = entries.map(([name, value]) => `<div><dt>${name}</dt><dd>${value}</dd></div>`);
  return `<dl class="card figures">${items.join("")}</dl>`;
}

function labelCards(scores: QuestionScores): string[] {
  const labels = Object.entries(scores.labels);
  const matrix = card(
    "Confusion matrix",
    confusionMatrix(scores),
    legend("Each row is an expected label, and each column an answer."),
  );
  if (labels.length <= FEW_LABELS) return [pair(matrix, card("Labels", table(labelTable(labels))))];
  const weakestFirst = labels.toSorted(([, a], [, b]) => a.f1 - b.f1);
  return [
    pair(
      card("Labels, the weakest first", table(labelTable(weakestFirst))),
      card("Commonest confusions", table(confusionTable(scores, MOST_CONFUSIONS))),
    ),
    matrix,
  ];
}

/** As markup, so that each value of the state has its own direction. */
function wrongRow(entry: WrongAnswer): string[] {
  const { confidence, expected, answer, state } = entry;
  let room = LONGEST_STATE;
  const values = Object.entries(state).flatMap(([key, value]) => {
    if (room <= 0) return [];
    const text = shortened(toText(value), room);
    room -= key.length + text.length;
    return `${htmlText(key)}: ${htmlText(text)}`;
  });
  const cells = [decimal(confidence, 2), caseName(entry), String(expected), String(answer)];
  return [...cells.map(htmlText), values.join("; ")];
}

function questionParts(id: string, scores: QuestionScores): string[] {
  const { recommendation, comparison, wrong, thresholds } = scores;
  const wrongCard = card(
    `${plural(wrong.length, "wrong answer")}, the most confident first`,
    table(
      [["confidence", "case", "expected", "answered", "state"], ...wrong.map(wrongRow)],
      (markup) => markup,
    ),
  );
  const lists = caseLists(scores).map(([heading, cases]) => {
    const items = cases.map((entry) => `<li>${htmlText(caseName(entry))}</li>`);
    return card(heading, `<ul class="scroll" tabindex="0">${items.join("")}</ul>`);
  });
  return [
    `<h2><span class="muted">Question</span> ${escapeMarkup(id)}</h2>`,
    headline(scores),
    ...(comparison ? [note(verdictOn(comparison))] : []),
    ...(recommendation ? [note(advice(recommendation))] : []),
    pair(
      card(
        "Threshold curve",
        thresholdCurve(scores),
        legend(
          '<b class="decided">Share decided</b>, and <b class="accuracy">accuracy</b> on it with its 95% interval.',
        ),
        `<details><summary class="legend">As a table</summary>${table(thresholdTable(thresholds))}</details>`,
      ),
      card(
        "Reliability diagram",
        reliabilityDiagram(scores),
        legend(
          '<b class="accuracy">Accuracy</b> below the dashed line is overconfidence. A larger dot has more cases.',
        ),
      ),
    ),
    ...(wrong.length > 0 ? [wrongCard] : []),
    ...(lists.length > 0 ? [pair(...lists)] : []),
    ...labelCards(scores),
  ];
}

export function evaluationPage(evaluation: Evaluation): string {
  const { node, runId, passed, questions, errored } = evaluation;
  const badge = `<span class="badge ${passed ? "good" : "bad"}">${passed ? "passed" : "failed"}</span>`;
  const errors = errored.map(({ name, code, message }) => [name, code, message]);
  const parts = [
    `<header><h1>${escapeMarkup(node)} ${badge}</h1>
<p class="muted">${summary(evaluation)}, run ${escapeMarkup(runId)}</p></header>`,
    ...Object.entries(questions).flatMap(([id, scores]) => questionParts(id, scores)),
    ...(errors.length > 0 ? [card("Errors", table([["case", "code", "message"], ...errors]))] : []),
  ];
  const body = `<main>${parts.join("\n")}</main>`;
  return htmlPage({ title: `Evaluation of ${node}`, body, style: STYLE });
}
