import { printable } from "../base/printable.js";
import { type Box, type Graph, textOf } from "./graph.js";

const PLAIN: [string, string] = ["[", "]"];
const SHAPES: Record<Box["kind"], [string, string]> = {
  terminal: ["([", "])"],
  agent: ["(", ")"],
  delegate: ["(", ")"],
  router: ["{", "}"],
  judge: ["{{", "}}"],
  pick: ["{{", "}}"],
  sift: ["{{", "}}"],
  assert: ["{{", "}}"],
  ask: ["[/", "/]"],
  escalate: [">", "]"],
  tool: ["[[", "]]"],
  script: ["[[", "]]"],
  wait: ["[/", "/]"],
  end: ["([", "])"],
  code: PLAIN,
  group: PLAIN,
  invalid: PLAIN,
  loop: PLAIN,
  map: PLAIN,
  parallel: PLAIN,
  verify: PLAIN,
  workflow: PLAIN,
};

/** Anything that Mermaid could read as syntax, HTML or Markdown becomes an entity. */
function quoted(lines: string[]): string {
  const escaped = lines.map((line) =>
    printable(line)
      .replace(/\s+/g, " ")
      .replace(/[^\p{L}\p{N} .,!?=()/'_-]|\b_|_\b/gu, (sign) => `#${sign.codePointAt(0)};`),
  );
  return `"${escaped.join("<br>") || " "}"`;
}

export function toMermaid({ boxes, frames, edges }: Graph): string {
  // A label may be one of Mermaid's own words, such as `end`.
  const ids = new Map(boxes.map(({ id }, index) => [id, `n${index}`]));
  const lines = ["flowchart TD"];

  function declare(frame: string | undefined, indent: string): void {
    for (const box of boxes.filter((it) => it.frame === frame)) {
      const [open, close] = SHAPES[box.kind];
      lines.push(`${indent}${ids.get(box.id)}${open}${quoted(textOf(box))}${close}`);
    }
    for (const { id } of frames.filter(({ parent }) => parent === frame)) {
      lines.push(`${indent}subgraph ${ids.get(id)}frame [" "]`);
      declare(id, `${indent}  `);
      lines.push(`${indent}end`);
    }
  }

  declare(undefined, "  ");
  for (const { from, to, label, back } of edges) {
    const text = label === undefined ? "" : `|${quoted([label])}|`;
    lines.push(`  ${ids.get(from)} ${back ? "-.->" : "-->"}${text} ${ids.get(to)}`);
  }
  return lines.join("\n");
}
