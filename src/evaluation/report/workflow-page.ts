// A whole workflow's or an agent's evaluation as a page, whose cases lead to their runs.
import { isObject, type Json, toText } from "../../base/json.js";
import { plural } from "../../base/wording.js";
import { escapeMarkup, htmlText } from "../../markup/escape.js";
import type { Page } from "../../markup/html.js";
import { formatDuration, money } from "../../runs/tree/describe.js";
import type { CaseResult, WorkflowEvaluation } from "../workflows/scores.js";
import type { Trial } from "../workflows/trials.js";
import { card, legend, note, table } from "./cards.js";
import { comparisonTable, P_VALUE_LEGEND } from "./gate.js";
import { STYLE } from "./style.js";
import { labelsWarning, summary, toTheMinute } from "./wording.js";
import {
  caseHeading,
  comparisonNotes,
  factsOf,
  hasError,
  problemsOf,
  type Rules,
  scoreTable,
  subjectName,
  tellingRun,
  verdictOf,
} from "./workflow-wording.js";

const MOST_CASES = 1000;
/** With more cases that did not pass, all start closed. */
const MOST_OPEN = 5;

const CASE_STYLE = `
.facts { display: flex; flex-wrap: wrap; gap: 12px 44px; margin: 0; }
.facts dd { margin: 0; font-size: 16px; font-weight: 600; }
.facts dt, .values dt { color: var(--muted); font-size: 12px; }
.case { padding: 8px 0; border-top: 1px solid var(--line); }
.case summary { cursor: pointer; overflow-wrap: anywhere; }
.case summary .badge { margin: 0 8px 0 2px; }
.values { display: grid; grid-template-columns: minmax(70px, 130px) minmax(0, 1fr); gap: 4px 12px; margin: 10px 0 0 16px; }
.values dt { padding-top: 2px; overflow-wrap: anywhere; }
.values dd { max-height: 240px; margin: 0; overflow: auto; overflow-wrap: anywhere; white-space: pre-wrap; }
.trial { margin-left: 4px; padding-left: 10px; border-left: 2px solid var(--line); }
`;

/** Errors first, then the other cases that did not pass. */
function shownCases({ results }: WorkflowEvaluation): CaseResult[] {
  const rank = (result: CaseResult): number => (hasError(result) ? 0 : result.passed ? 2 : 1);
  return results.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_CASES);
}

/** The runs that the page would like to open, in the order of their importance. */
export function runsToShow(evaluation: WorkflowEvaluation): string[] {
  const cases = shownCases(evaluation);
  const trials = cases.flatMap(({ runs }) => runs);
  const own = [...cases.map(tellingRun), ...trials].map(({ runId }) => runId);
  return [...new Set([...own, ...trials.flatMap(({ graderRunId }) => graderRunId ?? [])])];
}

type Entry = [name: string, markup: string];

function list(className: string, entries: Entry[]): string {
  const items = entries.map(([name, markup]) => `<dt>${htmlText(name)}</dt><dd>${markup}</dd>`);
  return `<dl class="${className}">${items.join("")}</dl>`;
}

function entriesOf(name: string, value: Json | undefined): Entry[] {
  if (value === undefined) return [];
  if (!isObject(value)) return [[name, htmlText(toText(value))]];
  return Object.entries(value).map(([key, part]) => [`${name}.${key}`, htmlText(toText(part))]);
}

function linkTo(runId: string, held: ReadonlySet<string>): string {
  if (!held.has(runId)) return `<code>docket show ${escapeMarkup(runId)}</code>`;
  const place = new URLSearchParams({ run: runId });
  return `<a href="#${escapeMarkup(String(place))}">${htmlText(runId)}</a>`;
}

function trialMarkup(trial: Trial, held: ReadonlySet<string>): string {
  const { runId, status, output, scores, graderRunId, costUsd, durationMs, local } = trial;
  if (status === "pending") return list("values trial", [["run", "not started"]]);
  const spent = [status, formatDuration(durationMs), ...(costUsd === null ? [] : [money(costUsd)])];
  const given = Object.entries(scores).map(([name, score]) =>
    typeof score === "boolean"
      ? `${htmlText(name)} <b class="${score ? "good" : "bad"}">${score ? "yes" : "no"}</b>`
      : `${htmlText(name)} <b>${Number(score.toPrecision(4))}</b>`,
  );
  const entries: Entry[] = [
    ["run", `${linkTo(runId, held)} <span class="muted">${spent.join(" · ")}</span>`],
    ...entriesOf("output", output),
    ["scores", given.join(" · ")],
    ["problems", problemsOf(trial).map(htmlText).join("\n")],
    ["answered locally", (local ?? []).map(htmlText).join(", ")],
    ["grader's run", graderRunId ? linkTo(graderRunId, held) : ""],
  ];
  return list(
    "values trial",
    entries.filter(([, markup]) => markup !== ""),
  );
}

function caseMarkup(result: CaseResult, isOpen: boolean, held: ReadonlySet<string>): string {
  const { passed, input, expected, runs } = result;
  const outcome = hasError(result) ? "error" : passed ? "passed" : "failed";
  const [problem = ""] = problemsOf(tellingRun(result));
  return `<details class="case"${isOpen ? " open" : ""}>
<summary><span class="badge ${passed ? "good" : "bad"}">${outcome}</span>${htmlText(caseHeading(result))} <span class="muted">${htmlText(problem)}</span></summary>
${list("values", [...entriesOf("input", input), ...entriesOf("expected", expected)])}
${runs.map((trial) => trialMarkup(trial, held)).join("\n")}
</details>`;
}

/** `held` has the ids of the runs that the document can open. */
export function workflowPage(
  evaluation: WorkflowEvaluation,
  rules: Rules,
  held: ReadonlySet<string>,
): Page {
  const { name, passed, grader, models, startedAt, results, comparison } = evaluation;
  const subject = subjectName(evaluation);
  const about = [
    summary(evaluation),
    ...(grader ? [`graded by ${grader}`] : []),
    ...(models.length > 0 ? [`answered by ${models.join(", ")}`] : []),
    toTheMinute(startedAt),
    `evaluation ${name}`,
  ];
  const facts = factsOf(evaluation).map(
    ([fact, value]) => `<div><dt>${fact}</dt><dd>${htmlText(value)}</dd></div>`,
  );
  const cases = shownCases(evaluation);
  const areFew = results.filter((result) => !result.passed).length <= MOST_OPEN;
  const more = results.length - cases.length;
  const warning = labelsWarning(evaluation);
  const parts = [
    `<header><h1>${htmlText(subject)} <span class="badge ${passed ? "good" : "bad"}">${passed ? "passed" : "failed"}</span></h1>
<p class="muted">${about.map(htmlText).join(" · ")}</p></header>`,
    note(verdictOf(evaluation, rules)),
    warning && note(warning),
    card("Scores", table(scoreTable(evaluation))),
    `<dl class="card facts">${facts.join("")}</dl>`,
    comparison &&
      card(
        `Against ${comparison.against}`,
        table(comparisonTable(comparison)),
        legend([P_VALUE_LEGEND, ...comparisonNotes(evaluation)].join(" ")),
      ),
    card(
      plural(results.length, "case"),
      ...cases.map((result) => caseMarkup(result, areFew && !result.passed, held)),
      more > 0 ? legend(`And ${more} more, which --json lists.`) : "",
    ),
  ];
  const body = `<main>${parts.filter(Boolean).join("\n")}</main>`;
  return { title: `Evaluation of ${subject}`, body, style: STYLE + CASE_STYLE };
}
