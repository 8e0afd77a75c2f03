// Draws a laid-out graph. Colours are attributes, which any viewer honours and a page's style overrides.
import { escapeMarkup, svgText } from "../markup/escape.js";
import { type Box, textOf } from "./graph.js";
import type { Area, Layout, Point } from "./layout.js";

/** What the page adds for a run. */
export interface Marks {
  box(box: Box): { className: string; badge: string };
  isTaken(edge: Layout["edges"][number]): boolean;
}

const [INK, MUTED, LINE] = ["#1a2029", "#5d6877", "#9aa4b2"];
const JUDGED = "#f3edff";
const PLAIN = "#fff";
const FILLS: Record<Box["kind"], string> = {
  agent: "#e8f0ff",
  delegate: "#e8f0ff",
  judge: JUDGED,
  router: JUDGED,
  pick: JUDGED,
  sift: JUDGED,
  tool: "#e6f6ee",
  ask: "#fff4dd",
  escalate: "#fff4dd",
  script: "#e6f6ee",
  wait: "#fff4dd",
  assert: PLAIN,
  code: PLAIN,
  end: PLAIN,
  group: PLAIN,
  invalid: PLAIN,
  loop: PLAIN,
  map: PLAIN,
  parallel: PLAIN,
  terminal: PLAIN,
  verify: PLAIN,
  workflow: PLAIN,
};

const rounded = (value: number): number => Math.round(value * 10) / 10;
const at = ({ x, y }: Point): string => `${rounded(x)},${rounded(y)}`;

function rect({ x, y, width, height }: Area, attributes: string): string {
  const [left, top] = [rounded(x - width / 2), rounded(y - height / 2)];
  return `<rect x="${left}" y="${top}" width="${rounded(width)}" height="${rounded(height)}" ${attributes}/>`;
}

function text({ x, y }: Point, content: string, attributes: string): string {
  return `<text x="${rounded(x)}" y="${rounded(y)}" ${attributes}>${svgText(content)}</text>`;
}

/** Through the midpoints, so that corners are rounded. */
function curve(points: Point[]): string {
  const steps = points.map((point, index) => {
    const next = points[index + 1];
    if (index === 0 || !next) return `${index === 0 ? "M" : "L"}${at(point)}`;
    return `Q${at(point)} ${at({ x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 })}`;
  });
  return steps.join("");
}

function drawEdge(edge: Layout["edges"][number], taken: boolean): string {
  const { points, back, label = "", labelArea } = edge;
  const state = taken ? "taken" : "plain";
  const dashes = back ? ' stroke-dasharray="4 3"' : "";
  const path = `<path d="${curve(points)}" fill="none" stroke="${LINE}" marker-end="url(#${state})"${dashes}/>`;
  const caption = labelArea
    ? rect(labelArea, 'rx="4" fill="#fff"') +
      text({ x: labelArea.x, y: labelArea.y + 3.5 }, label, `font-size="10.5" fill="${MUTED}"`)
    : "";
  return `<g class="edge ${state}">${path}${caption}</g>`;
}

function drawBox(box: Layout["boxes"][number], marks: Marks | undefined): string {
  const { id, kind, when, lines, x, y, width, height } = box;
  const { className = "", badge = "" } = marks?.box(box) ?? {};
  const dashes = when === undefined ? "" : ' stroke-dasharray="4 3"';
  const radius = kind === "terminal" ? 11 : 7;
  const texts = lines.map((line, index) => {
    const isTitle = index === 0 && kind !== "terminal";
    const look = isTitle
      ? `class="title" font-size="12.5" font-weight="600" fill="${INK}"`
      : `font-size="10.5" fill="${MUTED}"`;
    return text({ x, y: y + 11 + 14 * index - 7 * lines.length }, line, look);
  });
  const corner = { x: x + width / 2 - 4, y: y - height / 2 - 2 };
  const pill = { ...corner, width: 9 + 6.5 * badge.length, height: 15 };
  return [
    `<g class="box ${className}" data-box="${escapeMarkup(id)}">`,
    `<title>${escapeMarkup(textOf(box).join("\n"))}</title>`,
    rect(box, `rx="${radius}" fill="${FILLS[kind]}" stroke="${LINE}"${dashes}`),
    ...texts,
    badge &&
      `<g class="badge">${rect(pill, 'rx="7.5"')}${text({ ...corner, y: corner.y + 3.5 }, badge, 'font-size="10"')}</g>`,
    "</g>",
  ].join("");
}

function arrowhead(id: string): string {
  return `<marker id="${id}" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="7" markerHeight="7" markerUnits="userSpaceOnUse" orient="auto"><path d="M0,0L8,4L0,8z" fill="${LINE}"/></marker>`;
}

export function toSvg(
  { name, width, height, boxes, frames, edges }: Layout,
  marks?: Marks,
): string {
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img" aria-label="${escapeMarkup(name)}" font-family="Helvetica, Arial, sans-serif" text-anchor="middle">`,
    `<defs>${arrowhead("plain")}${arrowhead("taken")}</defs>`,
    '<rect class="sheet" width="100%" height="100%" fill="#fff"/>',
    ...frames.map((frame) =>
      rect(frame, `class="frame" rx="10" fill="${LINE}" fill-opacity="0.1"`),
    ),
    ...edges.map((edge) => drawEdge(edge, marks?.isTaken(edge) ?? false)),
    ...boxes.map((box) => drawBox(box, marks)),
    "</svg>\n",
  ].join("\n");
}
