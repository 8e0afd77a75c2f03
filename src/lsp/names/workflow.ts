// Every label, key and schema name in a workflow and its children.
import { isObject, type Json } from "../../base/json.js";
import { quote } from "../../base/wording.js";
import type { AnalysedWorkflow } from "../../check/analyse.js";
import { at, type Site } from "../../check/reporter.js";
import { typeOfPath } from "../../check/state-at.js";
import type { Definition, Node, WorkflowNode } from "../../language/definition.js";
import { traitsOf } from "../../language/kinds.js";
import {
  allNodes,
  checksOf,
  innerNodes,
  isAssertion,
  keysWritten,
  ownNodes,
  valueKey,
} from "../../language/nodes.js";
import { type ReadingField, readingFields } from "../../language/reads.js";
import { isKeyList } from "../../language/template.js";
import { CALL_TRAITS } from "../../protocol/calls.js";
import { selfContained } from "../../schema/references.js";
import { indexMergedKeys } from "./code-writes.js";
import { addressComparisons, mentions, type Name, type NameIndex, sameName } from "./occurrence.js";
import { pathReads } from "./path-reads.js";
import { placeOfKey, placeOfText } from "./places.js";
import { indexSchemaNames, indexStateSchema } from "./schemas.js";
import { KeyScope, localKeysOf, scopesOf } from "./scopes.js";

/** Whether a node's `state` goes to a model or a person, who can do with any names, and to no program. */
export function showsState(node: Node, definition: Definition): boolean {
  return traitsOf(node)
    .calls(node, definition)
    .some(({ kind }) => kind !== "script" && CALL_TRAITS[kind].answeredBy !== "tool");
}

function obstruct(
  index: NameIndex,
  scope: KeyScope,
  site: Site,
  reason: string,
  blocks: (name: Name) => boolean,
): void {
  index.obstacles.push({ place: scope.analysed.locate(site.part, site.path), reason, blocks });
}

function indexReads(
  index: NameIndex,
  scope: KeyScope,
  part: Node | Definition,
  field: ReadingField,
): void {
  const { analysed } = scope;
  const [first, second] = field.path.map(String);
  const isShown =
    "node" in part && field.syntax === "projection" && showsState(part, scope.definition);
  const isHandedOver = field.syntax === "projection" && !isShown && isKeyList(field.value);
  const keyList = [...analysed.originOf(part).path, ...field.path];
  // An assertion is a part of its own to the checker.
  const check =
    "node" in part && (first === "checks" || second === "checks")
      ? checksOf(part)[Number(field.path.at(-2))]
      : undefined;
  const state = () =>
    check ? analysed.stateAt(check, String(field.path.at(-1))) : analysed.stateAt(part, first);

  for (const { at: path, steps, use } of pathReads(field)) {
    const site = at(part, ...path);
    const names = steps.map(({ name }) => name);
    for (const [step, { name, offset }] of steps.entries()) {
      const prefix = names.slice(0, step + 1);
      const place = placeOfText(analysed, site, offset, name);
      index.steps.push({ place, path: prefix, shape: () => typeOfPath(state(), prefix) });
    }
    for (const { step, name } of scope.keysIn(names)) {
      const { offset, spelling } = steps[step] as (typeof steps)[number];
      const place = placeOfText(analysed, site, offset, name.text);
      index.occurrences.push({
        name,
        place,
        spelling: isHandedOver ? { keyList, side: "sender" } : spelling,
      });
    }
    if (use === "tested" || (use === "copied" && isShown)) continue;
    const reason = `This uses ${names.length > 0 ? quote(names.join(".")) : "the state"} whole, and with it the key's name.`;
    obstruct(index, scope, site, reason, (name) =>
      scope.holdsKey(names, name, (key) => state().has(key)),
    );
  }

  if (field.syntax === "code" || field.syntax === "condition") {
    const place = analysed.locate(part, field.path);
    index.obstacles.push(...addressComparisons(String(field.value), place));
  }
}

function indexWrites(index: NameIndex, scope: KeyScope, node: Node): void {
  const declare = (name: Name, field: string) =>
    index.occurrences.push({
      name,
      place: placeOfText(scope.analysed, at(node, field), 0, name.text),
      declares: true,
      node,
    });
  const fields = node as unknown as Record<string, Json>;
  const locals = localKeysOf(node);
  declare(scope.name("label", node.label), "label");
  const merges = node.node === "code" && node.as === undefined;
  const writesLabel = merges
    ? indexMergedKeys(index, scope, node)
    : fields.as === undefined && valueKey(node) !== undefined;
  if (writesLabel) declare(scope.key(node.label), "label");
  for (const [field, key] of Object.entries(fields)) {
    const isKey = /^as$|As$/.test(field) && !locals.some((local) => local.field === field);
    if (isKey && typeof key === "string") declare(scope.key(key), field);
  }
  for (const key of keysWritten(node).filter(
    (written) => scope.key(written).localTo !== undefined,
  )) {
    const reason = `This node writes ${quote(key)} over the key of a node around it.`;
    obstruct(
      index,
      scope,
      at(node),
      reason,
      (name) => name.kind === "key" && name.workflow === scope.id && name.text === key,
    );
  }
  for (const { key, field } of locals) {
    const local = scope.inside(node).key(key);
    if (field in fields) {
      declare(local, field);
    } else {
      const place = scope.analysed.locate(node, ["node"]);
      index.occurrences.push({ name: local, place, declares: true, node, implicit: true });
      const reason = `${quote(key)} is the default name. Add "${field}: ${key}" to this node first.`;
      obstruct(index, scope, at(node), reason, (name) => sameName(name, local));
    }
  }
}

/** The keys that a parent passes are its child's, and so are those of a child's state that it gets back. */
function indexChild(index: NameIndex, scope: KeyScope, node: WorkflowNode): void {
  const { analysed, definition } = scope;
  const child = new KeyScope(analysed, node.workflow);
  const { input, schemas } = node.workflow;
  if (isKeyList(node.input)) {
    const spelling = {
      keyList: [...analysed.originOf(node).path, "input"],
      side: "receiver",
    } as const;
    for (const [item, entry] of node.input.entries()) {
      const key = entry.replace(/\?$/, "");
      index.occurrences.push({
        name: child.key(key),
        place: placeOfText(analysed, at(node, "input", item), 0, key),
        spelling,
      });
    }
  } else if (isObject(node.input)) {
    for (const key of Object.keys(node.input)) {
      index.occurrences.push({
        name: child.key(key),
        place: placeOfKey(analysed, at(node, "input", key)),
      });
    }
  } else {
    const mayBeInput = (key: string) =>
      input === undefined || mentions(JSON.stringify(selfContained(input, schemas)), key);
    const reason = "This passes an object that may hold the key.";
    obstruct(
      index,
      scope,
      at(node, "input"),
      reason,
      (name) => sameName(name, child.key(name.text)) && mayBeInput(name.text),
    );
  }

  const key = valueKey(node) as string;
  const isOnlyRead = (): boolean => {
    const writers = index.occurrences.filter(
      ({ name, declares }) => declares && sameName(name, scope.key(key)),
    );
    const isCollected = ownNodes(definition).some(
      (other) =>
        other.node === "map" && other.result === undefined && innerNodes(other).at(-1) === node,
    );
    return (
      definition.result !== undefined &&
      !isCollected &&
      writers.every(
        (writer) =>
          analysed.originOf(node).path.join() ===
          (writer.node && analysed.originOf(writer.node).path.join()),
      )
    );
  };
  const reason = `The child has no "result", so its keys become part of ${quote(key)}, which cannot be followed from here.`;
  obstruct(
    index,
    scope,
    at(node),
    reason,
    (name) =>
      node.workflow.result === undefined &&
      child.holdsKey([], name, () => name.localTo === undefined) &&
      !isOnlyRead(),
  );
}

function indexNode(index: NameIndex, scope: KeyScope, node: Node): void {
  indexWrites(index, scope, node);
  for (const field of readingFields(node))
    indexReads(index, scope.inside(node, field.path[0]), node, field);
  for (const check of checksOf(node).filter(isAssertion)) {
    if (check.returnTo === undefined) continue;
    const place = placeOfText(scope.analysed, at(check, "returnTo"), 0, check.returnTo);
    index.occurrences.push({ name: scope.name("label", check.returnTo), place });
  }
  if (node.node === "router" && node.value !== undefined) {
    const comparison = JSON.stringify([node.value, Object.keys(node.branches)]);
    index.obstacles.push(...addressComparisons(comparison, scope.analysed.locate(node, ["value"])));
  }
  if (node.node === "workflow") indexChild(index, scope, node);
  if ("examples" in node) {
    const reads = JSON.stringify(node.state);
    const reason = "The file of examples names the keys that this node reads.";
    const isRead = (name: Name) =>
      sameName(name, scope.key(name.text)) && mentions(reads, name.text);
    obstruct(index, scope, at(node, "examples"), reason, isRead);
  }
  if (node.node === "end" && node.result !== undefined && scope.definition.result === undefined) {
    const { result } = node;
    const reason = "The output is the state or this result, and the two may share the key.";
    const mayHold = (key: string) => !isObject(result) || Object.hasOwn(result, key);
    obstruct(
      index,
      scope,
      at(node, "result"),
      reason,
      (name) => sameName(name, scope.name("key", name.text)) && mayHold(name.text),
    );
  }
}

export function indexWorkflow(analysed: AnalysedWorkflow): NameIndex {
  const index: NameIndex = { occurrences: [], obstacles: [], steps: [] };
  const { workflows, nodes } = scopesOf(analysed);
  for (const scope of workflows) {
    const { definition } = scope;
    const { input, output, result } = definition;
    indexSchemaNames(index, scope);
    if (input !== undefined) indexStateSchema(index, scope, input, at(definition, "input"), true);
    if (result !== undefined)
      indexReads(index, scope, definition, { path: ["result"], syntax: "template", value: result });
    else if (output !== undefined) indexStateSchema(index, scope, output, at(definition, "output"));
  }
  for (const { node } of allNodes(analysed.definition))
    indexNode(index, nodes.get(node) as KeyScope, node);
  return index;
}
