// What the nodes that hold no block read and write.

import { getOwn, isObject, type JsonSchema } from "../../base/json.js";
import { parseTime } from "../../base/time.js";
import { nearMiss, quote } from "../../base/wording.js";
import {
  type AskNode,
  DEFAULTS,
  type EscalateNode,
  type JudgeNode,
  type MapNode,
  type Node,
  type PickNode,
  type ScriptNode,
  type SiftNode,
  type ToolNode,
  type WaitNode,
  type WorkflowNode,
} from "../../language/definition.js";
import { valueKey } from "../../language/nodes.js";
import { isKeyList, onlyPath, parseTemplate } from "../../language/template.js";
import { at, type Site } from "../reporter.js";
import { createSchemaShapes } from "../schema-shape.js";
import {
  BOOLEAN,
  cannotBe,
  describeShape,
  type Fact,
  itemOf,
  keysOf,
  lengthOf,
  listShape,
  memberOf,
  NUMBER,
  objectShape,
  type Range,
  type Shape,
  shapeAt,
  TEXT,
  UNKNOWN,
  union,
} from "../shape.js";
import { truthOf } from "./facts.js";
import { checkFit } from "./fit.js";
import type { Flow } from "./flow.js";
import { choiceQuestion, summaryShape, valuesShape } from "./judged-shapes.js";
import { readEverything, writeKey } from "./reads.js";
import { checkProjection, checkPrompt, checkTemplate } from "./templates.js";

/** Writes a node's value, and a judge's answers beside it, if the node has a key for them. */
export function keep(node: Node, flow: Flow, value: Shape, answers?: Shape): Shape {
  const key = valueKey(node);
  if (key === undefined) return value;
  const site = at(node, "as" in node ? "as" : "label");
  writeKey(flow, key, value, site);
  if (answers) writeKey(flow, `${key}$answers`, answers, site);
  return value;
}

/** For a template that gives the value of an agent or a script that has no `out`. */
function hintForText(template: string, { findings }: Flow): string {
  const writer = findings.writers.get(template.slice(1, -1))?.at(-1)?.ancestry.node;
  return (writer?.node === "agent" || writer?.node === "script") && writer.out === undefined
    ? ` Give ${quote(writer.label)} an "out", such as { type: array }.`
    : "";
}

/** Checks `items`, and gives the flow in which one item is in the state. */
export function enterItems(
  node: MapNode | PickNode | SiftNode,
  flow: Flow,
): { item: Shape; length: Range; inner: Flow } {
  const site = at(node, "items");
  const list = checkTemplate(node.items, site, flow);
  if (cannotBe(list, "array")) {
    const lists = keysOf(list).filter((key) =>
      list.some((form) => memberOf(form, key).some(({ kind }) => kind === "array")),
    );
    const written = String(node.items);
    const meant = isKeyList([written])
      ? `{${written}}`
      : lists[0] && written.replace(/\??\}$/, `.${lists[0]}}`);
    const hint =
      meant && typeof node.items === "string"
        ? ` Did you mean ${quote(meant)}?`
        : hintForText(written, flow);
    flow.report.error(
      "not-a-list",
      `"items" must give a list, but gives ${describeShape(list)}.${hint}`,
      site,
    );
  }
  const { min, max } = lengthOf(list);
  const most = Math.min(max, ("maxItems" in node ? node.maxItems : undefined) ?? max);
  const length = { min: Math.min(min, most), max: most };
  if (!flow.lookahead) flow.lengths.set(node, length);
  const { itemAs = DEFAULTS.itemAs } = node;
  const item = itemOf(list);
  const collects = node.node === "map" && node.itemErrorsAs !== undefined;
  const inner = { ...flow, scope: collects ? flow.scope.branch() : flow.scope.fork() };
  if (length.min === 0) inner.scope.optionalDepth++;
  writeKey(inner, itemAs, item, site, { only: node });
  writeKey(inner, `${itemAs}_index`, NUMBER, site, { only: node });
  return { item, length, inner };
}

export function judge(node: JudgeNode, flow: Flow): Shape {
  checkProjection(node.state, at(node, "state"), flow);
  const questions = flow.questionsOf(node.out);
  return keep(node, flow, valuesShape(questions), summaryShape(questions));
}

export function pick(node: PickNode, flow: Flow): Shape {
  const { item, inner } = enterItems(node, flow);
  checkTemplate(node.describe, at(node, "describe"), inner);
  checkPrompt(node, flow);
  // Filled in below: facts can name the value only once it is written.
  const given: Fact[] = [];
  const orNone = (shape: Shape): Shape =>
    node.allowNone
      ? union(shape, [{ kind: "null", cause: `${quote(node.label)} may pick none`, given }])
      : shape;
  const value = objectShape({
    index: orNone(NUMBER),
    item: orNone(item),
    none: BOOLEAN,
    option: orNone(TEXT),
  });
  keep(node, flow, value, summaryShape({ pick: choiceQuestion([]) }));
  const subjectOf = (field: string) => flow.scope.subject([valueKey(node) as string, field]);
  const empty = ["index", "item", "option"].map((field) => ({
    subject: subjectOf(field),
    value: null,
    holds: true,
  }));
  const none = subjectOf("none");
  given.push(
    ...empty,
    ...[none, truthOf(none)].map((subject) => ({ subject, value: true, holds: true })),
  );
  return value;
}

export function sift(node: SiftNode, flow: Flow): Shape {
  const { item, length, inner } = enterItems(node, flow);
  if (node.describe !== undefined) checkTemplate(node.describe, at(node, "describe"), inner);
  checkProjection(node.state, at(node, "state"), flow);
  const questions = flow.questionsOf(node.out);
  const kept = node.keep ? { min: 0, max: length.max } : length;
  const value = objectShape({
    items: listShape(item, kept),
    kept: listShape(NUMBER, kept),
    values: listShape(valuesShape(questions), length),
    answers: listShape(summaryShape(questions), length),
  });
  return keep(node, flow, value);
}

export function ask(node: AskNode, flow: Flow): Shape {
  checkTemplate(node.question, at(node, "question"), flow);
  checkProjection(node.state, at(node, "state"), flow);
  const answer = flow.shapeOf(node.out);
  if (node.default !== undefined) {
    const site = at(node, "default");
    const given = checkTemplate(node.default, site, flow);
    checkFit(given, answer, { subject: "The default" }, site, flow);
  }
  keep(node, flow, answer);
  if (node.deadline !== undefined)
    writeKey(flow, `${valueKey(node)}$expired`, BOOLEAN, at(node, "deadline"));
  return answer;
}

export function script(node: ScriptNode, flow: Flow): Shape {
  checkProjection(node.state, at(node, "state"), flow);
  return keep(node, flow, node.out === undefined ? TEXT : flow.shapeOf(node.out));
}

/** A time that comes straight from the input can be checked before the run spends anything. */
function noteInputTime(template: string, site: Site, { scope, findings, lookahead }: Flow): void {
  const path = onlyPath(template);
  if (lookahead || !path) return;
  const isInput = scope.lookup(path[0] ?? "").version === 0 && !scope.hasOpaqueMerge();
  if (isInput && scope.optionalDepth === 0 && !findings.mayHaveEnded)
    findings.times.push({ path, site, certain: true });
}

export function wait(node: WaitNode, flow: Flow): undefined {
  if (node.at === undefined) return;
  const site = at(node, "at");
  const time = checkTemplate(node.at, site, flow);
  noteInputTime(node.at, site, flow);
  const isConstant = parseTemplate(node.at).every((part) => typeof part === "string");
  const parsed = parseTime(node.at);
  if (isConstant && "problem" in parsed) {
    flow.report.error("invalid-value", parsed.problem, site);
  } else if (cannotBe(time, "string")) {
    const message = `"at" must give a time as text, but gives ${describeShape(time)}.`;
    flow.report.error("type-mismatch", message, site);
  }
}

function toolShape(schema: JsonSchema | undefined): Shape {
  return isObject(schema) ? createSchemaShapes({})(schema) : UNKNOWN;
}

export function tool(node: ToolNode, flow: Flow): Shape {
  const site = at(node, node.args === undefined ? "tool" : "args");
  const args = node.args === undefined ? objectShape({}) : checkTemplate(node.args, site, flow);
  const known = getOwn(flow.tools, node.tool);
  const name = quote(node.tool);
  if (!flow.lookahead) flow.observer?.toolArguments?.(node, args);
  checkFit(args, toolShape(known?.parameters), { subject: `The call of ${name}` }, site, flow);
  const result = toolShape(known?.result);
  if (node.out === undefined) return keep(node, flow, result);
  const out = flow.shapeOf(node.out);
  checkFit(result, out, { subject: `The result of ${name}` }, at(node, "out"), flow);
  return keep(node, flow, out);
}

export function escalate(node: EscalateNode, flow: Flow): undefined {
  checkTemplate(node.reason, at(node, "reason"), flow);
  flow.scope.ended = true;
  if (!flow.lookahead) flow.findings.mayHaveEnded = true;
}

/** What `input: "{$}"` passes on. It holds only until the scope next changes. */
function wholeState(flow: Flow): Shape {
  const { scope } = flow;
  readEverything(flow);
  const property = (key: string): Shape =>
    scope
      .narrow(scope.lookup(key).shape, scope.subject([key]))
      .flatMap((form) => (form.kind === "presumed" ? UNKNOWN : [form]));
  const keys = [...new Set(scope.keys())].filter((key) => !key.includes("$"));
  return [{ kind: "object", keys, property }];
}

export function workflow(node: WorkflowNode, flow: Flow): Shape {
  const site = at(node, "input");
  const given = node.input === "{$}" ? wholeState(flow) : checkProjection(node.input, site, flow);
  if (flow.lookahead) return keep(node, flow, UNKNOWN);
  const { input, output, needs } = flow.child(node.workflow, given);
  const subject = `The input of ${quote(node.workflow.name)}`;
  checkFit(given, input ?? objectShape({}, UNKNOWN), { subject }, site, flow);
  for (const { path, site: read, certain } of cannotBe(given, "object") ? [] : needs) {
    if (!shapeAt(given, path).every(({ kind }) => kind === "missing")) continue;
    const { file, line } = flow.report.placeOf(read);
    const near = nearMiss(path[0] as string, keysOf(given));
    const hint = near === undefined ? "" : ` It has ${quote(near)}.`;
    const message = `${subject} lacks ${quote(path.join("."))}, which it reads at ${file}:${line}.${hint}`;
    if (certain || hint) flow.report[certain ? "error" : "warning"]("missing-input", message, site);
  }
  return keep(node, flow, output);
}
