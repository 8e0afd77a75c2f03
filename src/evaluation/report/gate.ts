// What every report says of a comparison with a baseline.
import { listOf } from "../../base/wording.js";
import type { JunitCase, JunitSuite } from "../../markup/junit.js";
import type { BaselineComparison, Gate, ScoreChange } from "../gate.js";
import { columns, section } from "./layout.js";
import { decimal, percent, type Table } from "./wording.js";

/** A share as a percentage, and any other number to three places or, if it is tiny, two digits. */
export function formatScore(value: number | null, type: ScoreChange["type"]): string {
  if (type === "boolean") return percent(value);
  return value && Math.abs(value) < 0.01 ? value.toPrecision(2) : decimal(value);
}

function signed(value: number | null, type: ScoreChange["type"]): string {
  if (value === null) return "-";
  return `${value < 0 ? "-" : value > 0 ? "+" : ""}${formatScore(Math.abs(value), type)}`;
}

function verdictOf({ paired, worse }: ScoreChange): string {
  if (paired === 0) return worse ? "no longer given" : "not compared";
  return worse ? "worse" : "no worse";
}

function cellsOf(change: ScoreChange): string[] {
  const { type, paired, before, now, difference, interval, pValue } = change;
  return [
    String(paired),
    formatScore(before, type),
    formatScore(now, type),
    signed(difference, type),
    interval?.map((end) => signed(end, type)).join(" to ") ?? "-",
    pValue !== null && pValue < 0.001 ? "<0.001" : decimal(pValue),
    verdictOf(change),
  ];
}

const HEADINGS = ["cases", "before", "now", "change", "95% interval", "p", "verdict"];

export function comparisonTable({ scores }: BaselineComparison): Table {
  return [
    ["score", ...HEADINGS],
    ...Object.entries(scores).map(([name, change]) => [name, ...cellsOf(change)]),
  ];
}

export const P_VALUE_LEGEND =
  "p is the chance of such a drop by luck, allowing for all the scores.";

export function comparisonLines(comparison: BaselineComparison): string[] {
  return section(`Against ${comparison.against}`, [
    ...columns(comparisonTable(comparison)),
    P_VALUE_LEGEND,
  ]);
}

/** Such as `worse than baseline.json in tone`. */
export function gateRule({ against, scores }: BaselineComparison): string {
  const worse = Object.keys(scores).filter((name) => scores[name]?.worse);
  return worse.length === 0
    ? `no worse than ${against}`
    : `worse than ${against} in ${listOf(worse, "and")}`;
}

/** With a gate, each score is a test, and a wrong answer is only noted, unless a minimum was missed. */
export function withGate(
  suite: JunitSuite,
  { noWorse }: Gate,
  {
    comparison,
    passed,
    errors,
  }: { comparison?: BaselineComparison; passed: boolean; errors: number },
): JunitSuite[] {
  if (!noWorse || !comparison) return [suite];
  const isBelowMinimum = !passed && errors === 0 && !comparison.worse;
  const noted = suite.cases.map(({ failure, output, ...test }) => ({
    ...test,
    output: [failure, output].filter(Boolean).join("\n") || undefined,
  }));
  const scores = Object.entries(comparison.scores).map(([name, change]): JunitCase => {
    const text = cellsOf(change)
      .map((cell, column) => `${HEADINGS[column]}: ${cell}`)
      .join(", ");
    return { name, [change.worse ? "failure" : "output"]: text };
  });
  return [
    { name: `${suite.name} against ${comparison.against}`, cases: scores },
    isBelowMinimum ? suite : { ...suite, cases: noted },
  ];
}
