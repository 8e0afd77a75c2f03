// What `docket learn` reports, as text and as a page.
import { plural } from "../../base/wording.js";
import type { Audit, Savings } from "../../learning/history.js";
import type { Figures, Learning } from "../../learning/learn.js";
import { escapeMarkup } from "../../markup/escape.js";
import { htmlPage } from "../../markup/html.js";
import type { Spent } from "../../protocol/usage.js";
import { formatCount, money } from "../../runs/tree/describe.js";
import { shareCurve } from "./charts.js";
import { STYLE } from "./style.js";
import { labelsWarning, percent, span } from "./wording.js";

export interface LearningReport extends Figures, Pick<Learning, "cases" | "heldOut" | "curve"> {
  node: string;
  target: number;
  /** Where the labels came from. */
  labels: "cases" | "judge";
  /** Of the journal's cases, those that a person confirmed or corrected. */
  reviewed?: number;
  /** Of the journal's cases, those that are no fair sample of the traffic, and so cannot calibrate. */
  trainOnly?: number;
  /** Of a file's cases, those whose labels are a model's own answers. */
  modelLabelled?: number;
  /** Absent if nothing was written. */
  file?: string;
  /** Roughly how many more would help, if nothing was written. */
  moreCases?: number;
  /** What the journal's requests with these questions cost, and what the model would have saved of that. */
  savings?: Savings;
  /** What the embeddings cost. */
  usage?: Spent;
}

function sentences(report: LearningReport): string[] {
  const { cases, heldOut, target, share, agreement, interval, moreCases, savings, usage } = report;
  const other = report.labels === "judge" ? "the real judge" : "their labels";
  const promise = `${percent(target)} agreement with ${other}`;
  const lines = [`${plural(cases, "case")}, with ${heldOut} distinct ones held out.`];
  if (moreCases === undefined) {
    lines.push(
      `It answers ${percent(share)} of the held-out cases, and ${percent(agreement)} of those answers agree (${span(interval)}).`,
      `The promise is ${promise}, with 95% confidence, on traffic like these cases.`,
    );
  } else {
    const within = report.curve.findLast((point) => point.target < target && point.share > 0);
    lines.push(
      `They cannot support a promise of ${promise}, so nothing was written.`,
      `About ${formatCount(moreCases)} more cases would help, if they are distinct and their labels consistent.`,
      "Cases that are nearly alike, or differ only in their numbers, count as one.",
      ...(within ? [`A target of ${within.target} would answer ${percent(within.share)}.`] : []),
    );
    if (report.trainOnly) {
      lines.push(
        `${formatCount(report.trainOnly)} of the cases could train but not calibrate. Once a learned judge is in use only audits can, so raise --audit for a while.`,
      );
    }
  }
  if (report.reviewed) {
    lines.push(`People's labels stand in for the judge's in ${plural(report.reviewed, "case")}.`);
  }
  if (report.labels === "judge") {
    lines.push("That is agreement and not accuracy: where the judge is wrong, so is this.");
  }
  const warning = labelsWarning(report);
  if (warning) lines.push(warning);
  if (savings) {
    lines.push(
      `On the journal's ${plural(savings.requests, "request")} it would have saved about ${money(savings.savedUsd)} of ${money(savings.spentUsd)}.`,
    );
  }
  if (usage) {
    const cost = usage.costUsd === null ? "" : `, for ${money(usage.costUsd)}`;
    lines.push(`The embeddings took ${formatCount(usage.inputTokens)} tokens${cost}.`);
  }
  return lines;
}

export const learningText = (report: LearningReport): string => sentences(report).join("\n");

export function learningPage(report: LearningReport): string {
  const title = `A learned judge for ${report.node}`;
  const text = sentences(report).map((sentence) => `<p>${escapeMarkup(sentence)}</p>`);
  const body = `<main><h1>${escapeMarkup(title)}</h1><section class="card">${text.join("\n")}</section>
<section class="card"><h3>Share answered locally, by target</h3>${shareCurve(report.curve, report.target)}</section></main>`;
  return htmlPage({ title, body, style: `${STYLE}.plot { max-width: 680px; }` });
}

export function auditText({ outcome, target, cases, agreement, interval }: Audit): string {
  const meaning = {
    holds: `The promise of ${percent(target)} holds.`,
    broken: `The promise of ${percent(target)} is broken. Learn it again from recent runs, which --since chooses.`,
    "too-few-cases": `There are too few audits to tell whether the promise of ${percent(target)} holds.`,
  };
  const figures =
    cases === 0 ? "" : `, ${percent(agreement)} agree with the real judge (${span(interval)})`;
  return `${outcome}: of ${plural(cases, "audited answer")}${figures || ", none can be compared"}.\n${meaning[outcome]}`;
}
