import type { Command } from "commander";
import { graphOf } from "../../report/graph/graph.js";
import { toMermaid } from "../../report/graph/mermaid.js";
import { toSvg } from "../../report/graph/svg.js";
import { load } from "../../runtime/load.js";
import { writeText } from "../../testing/files.js";
import { inform, print } from "../output.js";

async function draw(file: string, { output }: { output?: string }): Promise<void> {
  const graph = graphOf((await load(file)).definition);
  if (output === undefined) return print(toMermaid(graph));
  const { layOut } = await import("../../report/graph/layout.js");
  writeText(output, toSvg(layOut(graph)));
  inform(`Wrote ${output}.`);
}

export function register(program: Command): void {
  program
    .command("graph")
    .description("print a workflow as a Mermaid flowchart, or draw it as SVG")
    .argument("<file>", "the workflow")
    .option("-o, --output <file>", "write an SVG picture there")
    .action(draw);
}
