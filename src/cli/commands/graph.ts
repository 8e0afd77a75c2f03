import { extname } from "node:path";
import type { Command } from "commander";
import { DocketError } from "../../base/errors.js";
import { writeText } from "../../base/files.js";
import { type Graph, graphOf } from "../../graph/graph.js";
import { toMermaid } from "../../graph/mermaid.js";
import { toSvg } from "../../graph/svg.js";
import { load } from "../../runtime/load.js";
import { inform, print } from "../output.js";

async function contentOf(file: string, graph: Graph): Promise<string> {
  const extension = extname(file).toLowerCase();
  if (extension === ".mmd" || extension === ".mermaid") return `${toMermaid(graph)}\n`;
  if (extension !== ".svg" && extension !== "") {
    const message = `Cannot write ${file}: name a .svg file for a picture, or a .mmd file for Mermaid.`;
    throw new DocketError("invalid_usage", message);
  }
  const { layOut } = await import("../../graph/layout.js");
  return toSvg(layOut(graph));
}

async function draw(file: string, { output }: { output?: string }): Promise<void> {
  const graph = graphOf((await load(file)).definition);
  if (output === undefined) return print(toMermaid(graph));
  writeText(output, await contentOf(output, graph));
  inform(`Wrote ${output}.`);
}

export function register(program: Command): void {
  program
    .command("graph")
    .description("print a workflow as a Mermaid flowchart, or draw it as SVG")
    .argument("<file>", "the workflow")
    .option("-o, --output <file>", "write a picture (.svg) or the flowchart (.mmd) there")
    .action(draw);
}
