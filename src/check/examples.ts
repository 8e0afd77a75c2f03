// Reads each judge's `examples` into its node, so that the loaded workflow needs no file.
import { DocketError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import { isObject, type Json } from "../base/json.js";
import type { Definition } from "../language/definition.js";
import type { Example, Examples } from "../language/examples.js";
import { allNodes } from "../language/nodes.js";
import { viewOf } from "../language/state-paths.js";
import { compileProjection } from "../language/template.js";
import type { Located } from "../language/workflow.js";
import type { NamedFiles } from "../load/named-files.js";
import { parseRows } from "../load/rows.js";
import { BadRow } from "../rows/spelling.js";
import { caseReader } from "./cases/cases.js";
import type { Judge } from "./cases/judge.js";
import { at, type Reporter } from "./reporter.js";

const holdsFile = (value: Json): boolean =>
  typeof value === "object" &&
  value !== null &&
  ((isObject(value) && Object.hasOwn(value, "$file")) || Object.values(value).some(holdsFile));

/** A run may read only the files that it was handed. */
function withoutFiles(state: JsonObject): JsonObject {
  if (holdsFile(state)) throw new BadRow("An example cannot hold a file.");
  return state;
}

function casesIn(
  { file, text }: { file: string; text: string },
  root: Definition,
  judge: Judge,
  { expected }: Examples,
): Example[] {
  const { columns, read } = caseReader(root, judge, { expected, hasFlags: false });
  const show = compileProjection(judge.node.state ?? {});
  return read(parseRows(text, file, columns), file, withoutFiles).map(
    ({ state, expected: [answers = {}] }) => ({ state: show(viewOf(state)), answers }),
  );
}

/** The workflow must have no errors, as its questions and types say how to read the cases. */
export function readExamples(
  { definition, locate }: Located,
  files: NamedFiles,
  report: Reporter,
): void {
  for (const judge of allNodes(definition)) {
    const { node } = judge;
    if (!("examples" in node) || !node.examples) continue;
    const content = files.read(node.examples.file, locate(node, ["examples", "file"]));
    if (!content) continue;
    try {
      const cases = casesIn(content, definition, { ...judge, node }, node.examples);
      node.examples = { ...node.examples, cases: JSON.stringify(cases) };
    } catch (error) {
      if (!(error instanceof DocketError)) throw error;
      for (const problem of error.message.split("\n")) {
        report.error("invalid-examples", problem, at(node, "examples", "file"));
      }
    }
  }
}
