// The drawings of an evaluation's page, as SVG that takes its colours from the page's style.

import { sum } from "../../base/statistics.js";
import { escapeMarkup, svgText } from "../../markup/escape.js";
import type { QuestionScores } from "../scores.js";
import { decimal, percent } from "./wording.js";

const PLOT = { left: 46, top: 12, width: 400, height: 230 };
const TICKS = [0, 0.2, 0.4, 0.6, 0.8, 1];
/** In ems. With a wider label, the columns are headed by the rows' numbers. */
const WIDEST_HEADING = 16;

const x = (share: number): number => Math.round(10 * (PLOT.left + share * PLOT.width)) / 10;
const y = (share: number): number => Math.round(10 * (PLOT.top + (1 - share) * PLOT.height)) / 10;
const tip = (text: string): string => `<title>${escapeMarkup(text)}</title>`;

function line(kind: string, points: [number, number][]): string {
  return `<polyline class="${kind}" points="${points.map(([a, b]) => `${x(a)},${y(b)}`).join(" ")}"/>`;
}

function dot(kind: string, [a, b]: [number, number], radius: number, text: string): string {
  return `<circle class="${kind}" cx="${x(a)}" cy="${y(b)}" r="${radius}">${tip(text)}</circle>`;
}

/** Both axes run from 0 to 1, unless `tickAt` names other values along the bottom. */
function plot(
  name: string,
  across: string,
  marks: string[],
  tickAt = (tick: number) => tick,
): string {
  const axes = TICKS.map(
    (tick) => `<path class="grid" d="M${x(0)} ${y(tick)}H${x(1)}"/>
<text x="${x(0) - 8}" y="${y(tick) + 4}" text-anchor="end">${Math.round(tick * 100)}%</text>
<text x="${x(tick)}" y="${y(0) + 18}" text-anchor="middle">${tickAt(tick)}</text>`,
  );
  return `<svg class="plot" viewBox="0 0 ${x(1) + 14} ${y(0) + 42}" role="img" aria-label="${name}">
${[...axes, ...marks].join("\n")}
<text x="${x(0.5)}" y="${y(0) + 36}" text-anchor="middle">${across}</text></svg>`;
}

export function reliabilityDiagram({ reliability }: QuestionScores): string {
  const most = Math.max(...reliability.map(({ count }) => count));
  return plot("Reliability diagram", "probability that the judge gave its answer", [
    `<path class="guide" d="M${x(0)} ${y(0)}L${x(1)} ${y(1)}"/>`,
    line(
      "accuracy",
      reliability.map(({ probability, accuracy }) => [probability, accuracy]),
    ),
    ...reliability.map(({ count, probability, accuracy }) =>
      dot(
        "accuracy",
        [probability, accuracy],
        Math.round(3 + 7 * Math.sqrt(count / most)),
        `${count} at ${decimal(probability, 2)}: ${percent(accuracy)} right`,
      ),
    ),
  ]);
}

export function thresholdCurve({ thresholds, recommendation }: QuestionScores): string {
  const points = thresholds.flatMap(({ below, decided, accuracy, interval }) =>
    accuracy === null || interval === null ? [] : { below, decided, accuracy, interval },
  );
  const edge = (end: 0 | 1): [number, number][] =>
    points.map(({ below, interval }) => [below, interval[end]]);
  const guides = [
    recommendation && `M${x(0)} ${y(recommendation.target)}H${x(1)}`,
    recommendation?.outcome === "reached" && `M${x(recommendation.below)} ${y(0)}V${y(1)}`,
  ];
  return plot("Threshold curve", "lowest confidence that is decided", [
    line("band", [...edge(0), ...edge(1).reverse()]),
    `<path class="guide" d="${guides.filter(Boolean).join("")}"/>`,
    line(
      "decided",
      thresholds.map(({ below, decided }) => [below, decided]),
    ),
    line(
      "accuracy",
      points.map(({ below, accuracy }) => [below, accuracy]),
    ),
    ...points.map(({ below, decided, accuracy }) =>
      dot(
        "accuracy",
        [below, accuracy],
        3,
        `From ${below}: ${percent(decided)} decided, ${percent(accuracy)} right`,
      ),
    ),
  ]);
}

/** What a learned judge would answer at each target, with a guide at the one that was asked for. */
export function shareCurve(curve: { target: number; share: number }[], asked: number): string {
  const least = Math.min(0.8, asked);
  const across = (target: number): number => (target - least) / (1 - least);
  const marks = [
    `<path class="guide" d="M${x(across(asked))} ${y(0)}V${y(1)}"/>`,
    line(
      "accuracy",
      curve.map(({ target, share }) => [across(target), share]),
    ),
    ...curve.map(({ target, share }) =>
      dot("accuracy", [across(target), share], 4, `${target}: ${percent(share)} answered`),
    ),
  ];
  return plot("Share by target", "target", marks, (tick) =>
    Number((least + tick * (1 - least)).toFixed(2)),
  );
}

/** In ems, and rather too much than too little: a Chinese character or a capital takes a whole one. */
function widthOf(text: string): number {
  return sum([...text].map((character) => (/[ -?_a-ln-vx-z]/.test(character) ? 0.62 : 1.05)));
}

/**
 * Rows are what was expected. A cell is the darker, the more of its row it holds. No label is cut, as
 * two may differ only at their ends. `link` may make a link of a cell.
 */
export function confusionMatrix(
  { labels, confusion }: QuestionScores,
  link: (expected: string, given: string, markup: string) => string,
): { svg: string; width: number } {
  const names = Object.keys(labels);
  const positions = new Map(names.map((name, position) => [name, position]));
  const isNumbered = names.some((name) => widthOf(name) > WIDEST_HEADING);
  const rows = names.map((name, at) => (isNumbered ? `${name} (${at + 1})` : name));
  const columns = names.map((name, at) => (isNumbered ? `(${at + 1})` : name));
  const cell = Math.max(12, Math.min(56, Math.floor(336 / names.length)));
  const font = Math.min(12, cell - 2);
  const roomFor = (texts: string[]) => 12 + Math.ceil(font * Math.max(...texts.map(widthOf)));
  const [left, top] = [roomFor(rows), roomFor(columns)];
  const [right, bottom] = [left + cell * names.length, top + cell * names.length];
  const middle = (position: number): number => (position + 0.5) * cell;

  const headings = names.map(
    (
      name,
      at,
    ) => `<path class="grid" d="M${left} ${top + at * cell}H${right}M${left + at * cell} ${top}V${bottom}"/>
<text x="${left - 8}" y="${top + middle(at)}" text-anchor="end">${svgText(rows[at] as string)}</text>
<text transform="translate(${left + middle(at)} ${top - 8}) rotate(-90)">${tip(name)}${svgText(columns[at] as string)}</text>`,
  );
  const cells = Object.entries(confusion).flatMap(([expected, row], down) => {
    const total = sum(Object.values(row));
    return Object.entries(row).map(([given, count]) => {
      const across = positions.get(given) as number;
      const opacity = decimal(0.12 + 0.5 * Math.sqrt(count / total), 2);
      const figure = `<text class="count" x="${left + middle(across)}" y="${top + middle(down)}">${count}</text>`;
      const markup = `<g>${tip(`Expected ${expected}, answered ${given}: ${count}`)}
<rect class="${given === expected ? "right" : "wrong"}" x="${left + across * cell}" y="${top + down * cell}" width="${cell}" height="${cell}" opacity="${opacity}"/>${cell >= 28 ? figure : ""}</g>`;
      return link(expected, given, markup);
    });
  });
  const width = right + 1;
  const svg = `<svg class="matrix" width="${width}" viewBox="0 0 ${width} ${bottom + 1}" font-size="${font}" role="img" aria-label="Confusion matrix">
<path class="grid" d="M${left} ${bottom}H${right}V${top}"/>
${[...headings, ...cells].join("\n")}</svg>`;
  return { svg, width };
}
