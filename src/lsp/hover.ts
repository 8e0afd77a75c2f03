// What is under the pointer: a key's type and writers, a node's bounds on calls, or a field's meaning.
import { type Hover, MarkupKind, type Position, type Range } from "vscode-languageserver";
import { hasErrors } from "../base/diagnostic.js";
import { sum } from "../base/statistics.js";
import { listOf } from "../base/wording.js";
import type { AnalysedWorkflow } from "../check/analyse.js";
import { plan } from "../check/bounds/plan.js";
import { stateAfter, typeOfPath } from "../check/state-at.js";
import type { Node } from "../language/definition.js";
import { allNodes, subtree } from "../language/nodes.js";
import { COUNTS } from "../protocol/usage.js";
import { type NameIndex, type Occurrence, sameName } from "./names/occurrence.js";
import { occurrencesAt } from "./names/search.js";
import { indexWorkflow } from "./names/workflow.js";
import { contains, type Project } from "./project.js";
import type { Format } from "./text/format.js";
import { describeField, keyword, schemasAt } from "./text/schema.js";
import { entryAt, parseTree } from "./text/tree.js";
import { printType } from "./text/types.js";

/** Users' text in Markdown, fenced so that it stays text. */
function fenced(text: string, language: string): string {
  const fence = "`".repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

const plain = (text: string): string => text.replace(/[\\`*_[\]<>#&~|!]/g, "\\$&");

function describeWriters({ occurrences }: NameIndex, { name }: Occurrence): string {
  const writers = occurrences.filter((other) => other.declares && sameName(other.name, name));
  const phrases = writers.map(({ node }) =>
    node
      ? `the ${node.node} \`${node.label.replaceAll("`", "")}\` on line ${node.position.line}`
      : "the input",
  );
  return phrases.length > 0
    ? `Written by ${listOf([...new Set(phrases)], "and")}.`
    : "No node writes it, so it must come from the input.";
}

function describeBounds({ definition }: AnalysedWorkflow, node: Node): string {
  const inside = new Set(subtree(node));
  const names = new Set(
    allNodes(definition).flatMap((visit) => (inside.has(visit.node) ? [visit.name] : [])),
  );
  const rows = plan({ name: definition.name, diagnostics: [], definition }).nodes.filter(
    ({ label }) => names.has(label),
  );
  const lines = COUNTS.flatMap((count) => {
    const min = sum(rows.map((row) => row[count].min));
    const max = sum(rows.map((row) => row[count].max ?? Number.POSITIVE_INFINITY));
    const range = min === max ? min : Number.isFinite(max) ? `${min} to ${max}` : `${min} or more`;
    return max === 0
      ? []
      : [`- ${count.replace(/[A-Z]/, (letter) => ` ${letter.toLowerCase()}`)}: ${range}`];
  });
  if (lines.length === 0) return "It makes no model or tool calls.";
  return [
    `Calls in one run${inside.size > 1 ? ", with those of the nodes inside it" : ""}:`,
    ...lines,
  ].join("\n");
}

const hoverOf = (paragraphs: (string | undefined)[], range?: Range): Hover => ({
  contents: { kind: MarkupKind.Markdown, value: paragraphs.filter(Boolean).join("\n\n") },
  range,
});

function hoverName(project: Project, file: string, position: Position): Hover | undefined {
  const { workflow, diagnostics } = project.analyse(file);
  if (!workflow) return undefined;
  const index = indexWorkflow(workflow);
  const found = occurrencesAt(project, index, file, position);
  const key = found.find(({ name }) => name.kind === "key");
  const step = index.steps.find(
    ({ place }) => place.file === file && contains(project.locationOf(place).range, position),
  );
  if (step) {
    const type = fenced(`${step.path.join(".")}: ${printType(step.shape())}`, "typescript");
    return hoverOf(
      [type, key && describeWriters(index, key)],
      project.locationOf(step.place).range,
    );
  }
  const labelled = found.find(({ name, declares }) => name.kind === "label" && declares)?.node;
  const written =
    key?.node &&
    !key.name.localTo &&
    typeOfPath(stateAfter(workflow.definition, key.node), [key.name.text]);
  const paragraphs = [
    written ? fenced(`${key.name.text}: ${printType(written)}`, "typescript") : undefined,
    labelled && !hasErrors(diagnostics) ? describeBounds(workflow, labelled) : undefined,
  ];
  const [first] = found;
  return first && paragraphs.some(Boolean)
    ? hoverOf(paragraphs, project.locationOf(first.place).range)
    : undefined;
}

function hoverField(
  project: Project,
  file: string,
  format: Format,
  position: Position,
): Hover | undefined {
  const document = project.document(file);
  const tree = parseTree(document.getText());
  const entry = entryAt(tree, document.offsetAt(position));
  if (!entry) return undefined;
  const field = schemasAt(format, tree.value, entry.path);
  const { enum: options, enumDescriptions: meanings } =
    field.schemas.find((schema) => schema.enumDescriptions) ?? {};
  const isKind = !entry.isKey && Array.isArray(options) && Array.isArray(meanings);
  const text = isKind
    ? meanings[options.indexOf(keyword(field, "const") ?? null)]
    : entry.isKey && describeField(field);
  return typeof text === "string" ? hoverOf([plain(text).replaceAll("\\`", "`")]) : undefined;
}

export function hover(
  project: Project,
  file: string,
  format: Format,
  position: Position,
): Hover | undefined {
  return (
    (format === "workflow" ? hoverName(project, file, position) : undefined) ??
    hoverField(project, file, format, position)
  );
}
