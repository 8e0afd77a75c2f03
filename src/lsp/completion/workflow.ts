// What may stand at a place in a workflow, besides what its schema lists.
import { CompletionItemKind } from "vscode-languageserver";
import { isObject, type Json, member, type Path, valueAt } from "../../base/json.js";
import { EVAL_TOOL } from "../../language/agents.js";
import type { Project } from "../project.js";
import { schemasAlong } from "../text/schema.js";
import type { Cursor } from "./cursor.js";
import { analyseDraft, syntaxAt } from "./draft.js";
import { configNear, interpreterNames, modelNames, toolNames } from "./host-names.js";
import { completeState } from "./state.js";
import type { Suggestion, Suggestions } from "./suggestion.js";

const keysOf = (value: Json | undefined): string[] => (isObject(value) ? Object.keys(value) : []);
const named = (names: string[], kind: CompletionItemKind): Suggestion[] =>
  names.map((label) => ({ label, kind }));

function namesAt(project: Project, file: string, { document, path, style }: Cursor): Suggestion[] {
  const along = schemasAlong("workflow", document, path);
  const around = (name: string): Path[] =>
    along.flatMap(({ names }, depth) =>
      depth < path.length && names.includes(name) ? [path.slice(0, depth)] : [],
    );
  const schemas = keysOf(valueAt(document, [...(around("#").at(-1) ?? []), "schemas"]));
  if (along.at(-1)?.names.includes("SchemaReference"))
    return named(schemas, CompletionItemKind.Struct);
  if (path.at(-1) === "$ref") {
    // Unquoted, "#" would start a comment.
    const references = named(
      schemas.map((name) => `#/schemas/${name}`),
      CompletionItemKind.Struct,
    );
    return references.map((item) => ({
      ...item,
      insert: style === "PLAIN" ? `"${item.label}"` : item.label,
    }));
  }
  const nodes = around("Node");
  const node = valueAt(document, nodes.at(-1) ?? []);
  const field = path
    .slice(nodes.at(-1)?.length ?? path.length)
    .filter((step) => typeof step === "string")
    .join(".");
  switch (field.replace(/^(verify\.)?checks\./, "")) {
    case "tool":
      return toolNames(configNear(project, file));
    case "tools":
      return [
        ...toolNames(configNear(project, file)),
        ...named([EVAL_TOOL], CompletionItemKind.Function),
      ];
    case "approve":
    case "approve.tools":
      return named(
        [member(node, "tools")].flat().filter((name) => typeof name === "string"),
        CompletionItemKind.Function,
      );
    case "model":
      return modelNames(configNear(project, file));
    case "with":
      return interpreterNames(configNear(project, file));
    case "agent":
    case "delegates":
      return Object.values(
        analyseDraft(project, file, document, path)?.definition.agents ?? {},
      ).map(({ name, description }) => ({
        label: name,
        kind: CompletionItemKind.Class,
        documentation: description,
      }));
    case "otherwise":
    case "unsure.branch":
      return named(keysOf(member(node, "branches")), CompletionItemKind.EnumMember);
    case "returnTo": {
      const verifies = nodes
        .map((at) => valueAt(document, at))
        .filter((outer) => member(outer, "node") === "verify");
      return named(
        verifies.map((outer) => String(member(outer, "label"))),
        CompletionItemKind.Reference,
      );
    }
    default:
      return [];
  }
}

export function completeInWorkflow(project: Project, file: string, cursor: Cursor): Suggestions {
  const { document, path, before, isKey } = cursor;
  const field = syntaxAt(document, path);
  if (!field) return { typed: before, items: isKey ? [] : namesAt(project, file, cursor) };
  return completeState(
    cursor,
    field,
    () => analyseDraft(project, file, document, path)?.state() ?? new Map(),
  );
}
