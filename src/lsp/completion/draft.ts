// A half-typed workflow, filled in just enough for the checker to reach the cursor.
import { copy, isObject, type Json, member, type Path, setOwn, valueAt } from "../../base/json.js";
import type { AnalysedWorkflow } from "../../check/analyse.js";
import type { StateTypes } from "../../check/state-at.js";
import type { Definition, Node } from "../../language/definition.js";
import { NODE_KINDS, type Syntax, traitsOf } from "../../language/kinds.js";
import { allNodes, checksOf } from "../../language/nodes.js";
import type { Part } from "../../language/workflow.js";
import type { Project } from "../project.js";
import { type Applying, keyword, requiredNames, schemasAlong, schemasAt } from "../text/schema.js";
import { startsWith } from "../text/tree.js";

/** Any value that a field's schema accepts. What it means does not matter. */
function sampleOf(field: Applying): Json {
  if (field.names.includes("Block")) return [];
  const [type = "string"] = [keyword(field, "type") ?? []].flat();
  if (type === "array")
    return valueAt(keyword(field, "items"), ["$ref"]) === "#/$defs/Check"
      ? [{ assert: true, feedback: "x" }]
      : ["x"];
  return keyword(field, "const") ?? (type === "object" ? {} : type === "string" ? "x" : 1);
}

/** With a value at the cursor, and the required fields that are not typed yet around it. */
function filledIn(typed: Json, path: Path): Json {
  const document = copy(typed);
  const fill = (at: Path): void => {
    const owner = valueAt(document, at.slice(0, -1)) as Record<string, Json>;
    setOwn(owner, String(at.at(-1)), sampleOf(schemasAt("workflow", document, at)));
  };
  if (path.length > 0) fill(path);
  for (const [depth, applying] of schemasAlong("workflow", document, path).entries()) {
    const at = path.slice(0, depth);
    const owner = valueAt(document, at);
    for (const key of requiredNames(applying))
      if (isObject(owner) && (owner[key] ?? null) === null) fill([...at, key]);
  }
  return document;
}

/** The fields that read the state in the same way wherever they stand. */
const SHARED_FIELDS: Record<string, Syntax> = {
  when: "condition",
  requires: "path",
  assert: "condition",
  feedback: "template",
};

/** How the field at a path reads the state, if it does. */
export function syntaxAt(
  document: Json,
  path: Path,
): { syntax: Syntax; depth: number } | undefined {
  const along = schemasAlong("workflow", document, path).slice(0, -1);
  const depth = along.findLastIndex(({ names }) =>
    names.some((name) => ["#", "Node", "Assertion"].includes(name)),
  );
  const field = String(path[depth]);
  const kind = NODE_KINDS.find(
    (name) => name === valueAt(document, [...path.slice(0, depth), "node"]),
  );
  const own = kind ? traitsOf<Node>({ node: kind }).reads : { result: "template" };
  const syntax = member({ ...SHARED_FIELDS, ...own }, field) as Syntax | undefined;
  return syntax && { syntax, depth: path.length - depth - 1 };
}

export interface Draft {
  analysed: AnalysedWorkflow;
  /** The workflow that the cursor is in, which may be an inline child. */
  definition: Definition;
  state(): StateTypes;
}

export function analyseDraft(
  project: Project,
  file: string,
  typed: Json,
  path: Path,
): Draft | undefined {
  const document = filledIn(typed, path);
  const analysed = isObject(document) ? project.analyseAs(file, document).workflow : undefined;
  if (!analysed) return undefined;
  const parts = allNodes(analysed.definition).flatMap(
    ({ node, definition }): [Part, Definition][] => [
      [definition, definition],
      [node, definition],
      ...checksOf(node).map((check): [Part, Definition] => [check, definition]),
    ],
  );
  let [part, definition, depth]: [Part, Definition, number] = [
    analysed.definition,
    analysed.definition,
    0,
  ];
  for (const [candidate, home] of parts) {
    const origin = analysed.originOf(candidate);
    const isAround = origin.file === file && startsWith(path, origin.path);
    if (isAround && origin.path.length > depth)
      [part, definition, depth] = [candidate, home, origin.path.length];
  }
  return { analysed, definition, state: () => analysed.stateAt(part, String(path[depth])) };
}
