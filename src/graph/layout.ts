// Gives a graph's parts their places, with dagre.
import dagre from "@dagrejs/dagre";
import { DocketError } from "../base/errors.js";
import { headOf, printable, shortened } from "../base/printable.js";
import { type Box, type Edge, type Graph, textOf } from "./graph.js";

export interface Point {
  x: number;
  y: number;
}

/** By its centre. */
export interface Area extends Point {
  width: number;
  height: number;
}

export interface Layout {
  name: string;
  width: number;
  height: number;
  /** `lines` are the title and then the rest of the box's text, wrapped. */
  boxes: (Box & Area & { lines: string[] })[];
  frames: Area[];
  edges: (Edge & { points: Point[]; labelArea?: Area })[];
}

/** Past this, a picture is unreadable, and dagre takes long or runs out of stack. */
export const MAX_BOXES = 500;
/** A title and an edge's label have one line. */
const LONGEST_NAME = 64;
const LINE_LENGTH = 36;

const oneLine = (text: string): string => printable(text.replace(/\s+/g, " "));

/** Lines that, put together, are the text again. Only a word longer than a line is split. */
function wrapped(text: string): string[] {
  const lines: string[] = [];
  for (let rest = text; rest !== ""; ) {
    const head = headOf(rest, LINE_LENGTH) || rest;
    const line = head === rest ? head : head.slice(0, head.lastIndexOf(" ") + 1) || head;
    lines.push(line);
    rest = rest.slice(line.length);
  }
  return lines;
}

/** An estimate, as no font is at hand. From U+2E80 on, characters are mostly square. */
function widthOf(text: string, size: number): number {
  return [...text].reduce((sum, it) => sum + size * (it >= "\u2e80" ? 1 : 0.56), 0);
}

function linesOf(box: Box): string[] {
  const [title = "", ...others] = textOf(box).map(oneLine);
  return [shortened(title, LONGEST_NAME), ...others.flatMap(wrapped)];
}

function sizeOf(box: Box): Pick<Area, "width" | "height"> {
  if (box.kind === "terminal") return { width: 56, height: 22 };
  const widths = linesOf(box).map((line, index) => widthOf(line, index === 0 ? 13 : 10.5));
  return { width: Math.max(76, ...widths) + 20, height: 12 + 14 * widths.length };
}

const areaOf = ({ x = 0, y = 0, width = 0, height = 0 }: Partial<Area>): Area => ({
  x,
  y,
  width,
  height,
});

export function layOut({ name, boxes, frames, edges }: Graph): Layout {
  if (boxes.length > MAX_BOXES) {
    throw new DocketError(
      "graph_too_large",
      `The graph has ${boxes.length} boxes, and at most ${MAX_BOXES} can be drawn. Its Mermaid text has no limit.`,
    );
  }
  const sheet = new dagre.graphlib.Graph({ compound: true, multigraph: true });
  sheet.setGraph({ nodesep: 14, edgesep: 12, ranksep: 20, marginx: 12, marginy: 12 });
  // dagre keeps its nodes in plain objects, where `__proto__` would be no ordinary name.
  const boxKey = (id: string): string => `box ${id}`;
  const frameKey = (id: string): string => `frame ${id}`;
  for (const { id, parent } of frames) {
    sheet.setNode(frameKey(id), {});
    if (parent !== undefined) sheet.setParent(frameKey(id), frameKey(parent));
  }
  for (const box of boxes) {
    sheet.setNode(boxKey(box.id), sizeOf(box));
    if (box.frame !== undefined) sheet.setParent(boxKey(box.id), frameKey(box.frame));
  }
  // dagre puts the edge that it is given last on the left.
  const placed = edges.toReversed().map((edge, index) => {
    const label =
      edge.label === undefined ? undefined : shortened(oneLine(edge.label), LONGEST_NAME);
    const size = label === undefined ? {} : { width: widthOf(label, 10.5) + 8, height: 14 };
    // dagre writes its results into this object.
    const slot: Partial<Area> & { points?: Point[]; labelpos: "c" } = { ...size, labelpos: "c" };
    const [upper, lower] = edge.back ? [edge.to, edge.from] : [edge.from, edge.to];
    sheet.setEdge(boxKey(upper), boxKey(lower), slot, String(index));
    return { edge: { ...edge, label }, slot };
  });
  dagre.layout(sheet);
  const { width, height } = areaOf(sheet.graph());
  return {
    name,
    width: Math.ceil(width),
    height: Math.ceil(height),
    boxes: boxes.map((box) => ({
      ...box,
      ...areaOf(sheet.node(boxKey(box.id))),
      lines: linesOf(box),
    })),
    frames: frames.map(({ id }) => areaOf(sheet.node(frameKey(id)))),
    edges: placed.map(({ edge, slot: { points = [], ...area } }) => ({
      ...edge,
      points: edge.back ? points.toReversed() : points,
      labelArea: edge.label === undefined ? undefined : areaOf(area),
    })),
  };
}
