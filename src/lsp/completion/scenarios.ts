// What may stand at a place in a scenario file, besides what its schema lists.
import { CompletionItemKind } from "vscode-languageserver";
import { member, valueAt } from "../../base/json.js";
import { createSchemaShapes } from "../../check/schema-shape.js";
import { keysOf, shapeAt } from "../../check/shape.js";
import { approvalOf } from "../../language/agents.js";
import type { Definition } from "../../language/definition.js";
import { traitsOf } from "../../language/kinds.js";
import { allNodes } from "../../language/nodes.js";
import { isAddress } from "../names/scenario-texts.js";
import type { Project } from "../project.js";
import type { Cursor } from "./cursor.js";
import { completeState } from "./state.js";
import { NOTHING, type Suggestion, type Suggestions } from "./suggestion.js";

function labelsOf(root: Definition, forReplies: boolean): Suggestion[] {
  return allNodes(root).flatMap(({ node, name, definition }) => {
    const label = { label: name, kind: CompletionItemKind.Reference, detail: node.node };
    if (!forReplies) return [label];
    const calls = traitsOf(node).calls(node, definition);
    const shared = [
      ...calls.flatMap((call) => (call.kind === "tool" ? [`tool:${call.tool}`] : [])),
      ...calls.flatMap((call) => (call.kind === "script" ? [`tool:${call.interpreter}`] : [])),
      ...(node.node === "agent" ? approvalOf(node).tools.map((tool) => `approve:${tool}`) : []),
      ...(node.node === "agent"
        ? [node.agent ?? [], node.delegates ?? []].flat().map((agent) => `agent:${agent}`)
        : []),
    ];
    return calls.length > 0
      ? [label, ...shared.map((key) => ({ label: key, kind: CompletionItemKind.Function }))]
      : [];
  });
}

export function completeInScenarios(project: Project, file: string, cursor: Cursor): Suggestions {
  const { document, before: typed, isKey } = cursor;
  const path = (cursor.path[0] === "scenarios" ? cursor.path.slice(2) : cursor.path).map(String);
  if (path.join() === "extends") {
    const own = valueAt(document, cursor.path.slice(0, 2));
    const others = [member(document, "scenarios")].flat().filter((scenario) => scenario !== own);
    const names = others.flatMap((scenario) => member(scenario, "name") ?? []);
    return {
      typed,
      items: names.map((name) => ({ label: String(name), kind: CompletionItemKind.Reference })),
    };
  }
  const workflow = project.analyseWorkflowOf(file, document)?.workflow;
  if (!workflow) return NOTHING;
  const { definition } = workflow;
  if (isAddress({ path: isKey ? [...path, typed] : path, text: "", isKey }))
    return { typed, items: labelsOf(definition, isKey) };
  if (path[0] === "rules" && path.at(-1) === "assert") {
    const before = valueAt(document, [...cursor.path.slice(0, -1), "before"]);
    const node = allNodes(definition).find(({ name }) => name === before)?.node;
    return completeState(cursor, { syntax: "condition", depth: 0 }, () =>
      workflow.stateAt(node ?? definition),
    );
  }
  if (!isKey || path[0] !== "input" || definition.input === undefined) return NOTHING;
  const keys = keysOf(
    shapeAt(createSchemaShapes(definition.schemas)(definition.input), path.slice(1)),
  );
  return { typed, items: keys.map((label) => ({ label, kind: CompletionItemKind.Field })) };
}
