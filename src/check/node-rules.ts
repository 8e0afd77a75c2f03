// What each node must get right whatever the state holds: its names, and fields that go together.

import { getOwn, isObject } from "../base/json.js";
import { didYouMean, listOf, quote } from "../base/wording.js";
import {
  agentOf,
  approvalOf,
  delegateOf,
  mayBeSameTool,
  mayInclude,
  TASK_TOOL,
} from "../language/agents.js";
import type {
  AgentNode,
  AskNode,
  Check,
  Definition,
  EndNode,
  JudgeNode,
  MapNode,
  Node,
  RouterNode,
  ScriptNode,
  SiftNode,
  WaitNode,
} from "../language/definition.js";
import { type ByKind, byKind } from "../language/kinds.js";
import { checksOf, innerNodes, isAssertion, valueKey } from "../language/nodes.js";
import { type Questions, readQuestions } from "../language/questions.js";
import { dereference, selfContained } from "../schema/references.js";
import { at, inside, keyOf, type Reporter, type Site } from "./reporter.js";
import type { SchemaChecker } from "./schema-rules.js";

interface Rules {
  definition: Definition;
  report: Reporter;
  schemas: SchemaChecker;
}

/** The near miss among `names`, or else all of them. */
function choices(name: string, names: string[]): string {
  if (names.length === 0) return "";
  return didYouMean(name, names) || ` It could be ${listOf(names.map(quote))}.`;
}

function checkQuestions(node: JudgeNode | SiftNode, rules: Rules): Questions | undefined {
  const { definition, report, schemas } = rules;
  if (!schemas.isSound(node.out)) return undefined;
  const { questions, problems } = readQuestions(selfContained(node.out, definition.schemas));
  const schema =
    typeof node.out === "string" ? at(definition, "schemas", node.out) : at(node, "out");
  for (const { path, message } of problems) {
    const site = path.length > 0 ? keyOf(inside(schema, ...path)) : at(node, "out");
    report.error("invalid-questions", message, site);
  }
  return problems.length === 0 ? questions : undefined;
}

function checkJudge(node: JudgeNode, rules: Rules, isCheck: boolean): void {
  checkQuestions(node, rules);
  if (node.threshold === undefined || isCheck) return;
  const message = `"threshold" applies only to a judge among a verify's checks. Elsewhere, compare ${valueKey(node)}$answers in a condition.`;
  rules.report.error("misplaced-key", message, keyOf(at(node, "threshold")));
}

function checkSift(node: SiftNode, rules: Rules): void {
  const questions = checkQuestions(node, rules);
  if (!questions || !node.keep) return;
  const { question: id, atLeast = 0 } = node.keep;
  const question = getOwn(questions, id);
  const site = at(node, "keep", "question");
  if (!question) {
    const hint = choices(id, Object.keys(questions));
    rules.report.error("unknown-question", `This sift does not ask ${quote(id)}.${hint}`, site);
  } else if (question.type === "choice") {
    const message = `${quote(id)} is a choice, which has no order. Keep by a yes/no question or a score.`;
    rules.report.error("invalid-questions", message, site);
  } else {
    const highest = question.type === "score" ? question.criteria.length - 1 : 1;
    const message = `${quote(id)} is at most ${highest}, so nothing would be kept.`;
    if (atLeast > highest)
      rules.report.error("invalid-value", message, at(node, "keep", "atLeast"));
  }
}

function checkRouter(node: RouterNode, { report }: Rules): void {
  const byValue = node.value !== undefined;
  const given = (fields: (keyof RouterNode)[]) => fields.filter((key) => node[key] !== undefined);
  if (!byValue && given(["state", "instructions"]).length < 2) {
    const message =
      'A router needs "state" and "instructions" to ask the judge, or "value" to follow the state.';
    report.error("missing-key", message, at(node));
    return;
  }
  const [stray] = given(byValue ? ["state", "instructions", "unsure", "examples"] : ["otherwise"]);
  if (stray) {
    const message = byValue
      ? `A router with "value" asks no judge, so it takes no ${quote(stray)}.`
      : '"otherwise" goes with "value". A router that asks the judge diverts with "unsure".';
    report.error("misplaced-key", message, keyOf(at(node, stray)));
  }
  const checkBranch = (name: string | undefined, site: Site) => {
    if (name === undefined || Object.hasOwn(node.branches, name)) return;
    const hint = choices(name, Object.keys(node.branches));
    report.error("unknown-branch", `This router has no branch ${quote(name)}.${hint}`, site);
  };
  checkBranch(node.unsure?.branch, at(node, "unsure", "branch"));
  checkBranch(node.otherwise, at(node, "otherwise"));
}

/** A slip here would let the real tool run unasked. */
function checkApproval(node: AgentNode, { definition, report }: Rules): void {
  const agent = agentOf(node, definition);
  const tools = [agent, ...agent.delegates.map(delegateOf)].flatMap((each) => each.tools);
  const list = Array.isArray(node.approve) ? at(node, "approve") : at(node, "approve", "tools");
  for (const [index, name] of approvalOf(node).tools.entries()) {
    if (name === TASK_TOOL) {
      const message = `${quote(TASK_TOOL)} takes no approval. List the delegates' own tools.`;
      report.error("invalid-value", message, inside(list, index));
    } else if (!tools.some((tool) => mayBeSameTool(tool, name) || mayInclude(tool, name))) {
      const hint = choices(name, [...new Set(tools)]) || ' Add it to "tools".';
      const message = `Neither this agent nor a delegate has the tool ${quote(name)}.${hint}`;
      report.error("invalid-value", message, inside(list, index));
    }
  }
}

function checkAgent(node: AgentNode, rules: Rules): void {
  const { definition, report } = rules;
  checkApproval(node, rules);
  if (node.instructions === undefined && node.agent === undefined) {
    report.error("missing-key", 'This agent node needs "instructions", "agent" or both.', at(node));
  }
  const checkName = (name: string, site: Site) => {
    if (Object.hasOwn(definition.agents, name)) return;
    const hint =
      choices(name, Object.keys(definition.agents)) ||
      ' List its file or folder under the top-level "agents".';
    report.error("unknown-agent", `No agent is named ${quote(name)}.${hint}`, site);
  };
  if (node.agent !== undefined) checkName(node.agent, at(node, "agent"));
  const { delegates = [] } = node;
  for (const [index, name] of delegates.entries()) checkName(name, at(node, "delegates", index));
  if (delegates.length > 0 && node.maxTasks === undefined) {
    const message = 'An agent with "delegates" needs "maxTasks", the most tasks that it may start.';
    report.error("missing-key", message, keyOf(at(node, "delegates")));
  }
  if (delegates.length === 0 && node.tools?.includes(TASK_TOOL)) {
    const message = `The tool ${quote(TASK_TOOL)} needs "delegates", the agents that it may start.`;
    report.error("missing-key", message, at(node, "tools", node.tools.indexOf(TASK_TOOL)));
  }
}

function checkMap(node: MapNode, { report }: Rules): void {
  const last = node.body.at(-1);
  if (
    node.result !== undefined ||
    (last && last.when === undefined && valueKey(last) !== undefined)
  )
    return;
  const cause = !last
    ? "its body is empty"
    : `its last node, ${quote(last.label)}, ${valueKey(last) ? "may be skipped" : "has no value"}`;
  report.error("missing-key", `This map needs "result", because ${cause}.`, at(node));
}

function checkAsk(node: AskNode, { report }: Rules): void {
  if (node.default === undefined || node.deadline !== undefined) return;
  const message = '"default" is the value at the deadline, so it needs "deadline".';
  report.error("missing-key", message, keyOf(at(node, "default")));
}

function checkScript(node: ScriptNode, { report }: Rules): void {
  if (node.source.trim() === "")
    report.error("invalid-value", "The script is empty.", at(node, "source"));
}

function checkWait(node: WaitNode, { report }: Rules): void {
  if (node.for === undefined && node.at === undefined) {
    report.error("missing-key", 'This wait node needs "for" or "at".', at(node));
  } else if (node.for !== undefined && node.at !== undefined) {
    report.error("misplaced-key", 'A wait takes "for" or "at", not both.', keyOf(at(node, "at")));
  }
}

function checkEnd(node: EndNode, { report }: Rules): void {
  if (node.result === undefined || node.error === undefined) return;
  const message = 'An end takes "result" or "error", not both.';
  report.error("misplaced-key", message, keyOf(at(node, "error")));
}

const noRules = (): void => {};

const RULES: ByKind<void, [rules: Rules, isCheck: boolean]> = {
  agent: checkAgent,
  ask: checkAsk,
  code: noRules,
  end: checkEnd,
  escalate: noRules,
  group: noRules,
  invalid: noRules,
  judge: checkJudge,
  loop: noRules,
  map: checkMap,
  parallel: noRules,
  pick: noRules,
  router: checkRouter,
  script: checkScript,
  sift: checkSift,
  tool: noRules,
  verify: noRules,
  wait: checkWait,
  workflow: noRules,
};

/** Two of a node's own keys that are the same would overwrite each other. */
function checkKeys(node: Node, { report }: Rules): void {
  const taken = new Map([[valueKey(node), "the node's value"]]);
  if (node.node === "code" && node.as === undefined) taken.clear();
  const keys = {
    itemErrorsAs: node.node === "map" ? node.itemErrorsAs : undefined,
    failedAs: node.failedAs,
  };
  for (const [field, key] of Object.entries(keys)) {
    if (key === undefined) continue;
    const message = `${quote(key)} already holds ${taken.get(key)}. Give ${quote(field)} a key of its own.`;
    if (taken.has(key)) report.error("key-clash", message, at(node, field));
    taken.set(key, quote(field));
  }
}

/** `verifies` are the labels of the verify nodes around the check, which may take its rejection. */
function checkCheck(check: Check, verifies: string[], { report }: Rules): void {
  if (isAssertion(check)) {
    const { returnTo } = check;
    if (returnTo === undefined || verifies.includes(returnTo)) return;
    const message = `${quote(returnTo)} is not a verify node around this check.${choices(returnTo, verifies)}`;
    report.error("unknown-verify", message, at(check, "returnTo"));
  } else if (check.failedAs !== undefined) {
    const message = 'A check takes no "failedAs": one that fails is an error, never a verdict.';
    report.error("misplaced-key", message, keyOf(at(check, "failedAs")));
  }
}

function checkInputSchema({ definition, report, schemas }: Rules): void {
  const { input } = definition;
  if (input === undefined || !schemas.isSound(input)) return;
  const schema = selfContained(input, definition.schemas);
  const { type = "object", properties, required } = dereference(schema, schema);
  const site = at(definition, "input");
  if (schema === false || ![type].flat().includes("object")) {
    const message = 'The input is the first state, so its schema needs "type: object".';
    report.error("invalid-schema", message, site);
  }
  const keys = [...Object.keys(isObject(properties) ? properties : {}), ...[required ?? []].flat()];
  const home = typeof input === "string" ? at(definition, "schemas", input) : site;
  for (const key of new Set(keys.map(String).filter((name) => name.includes("$")))) {
    const message = `An input cannot hold ${quote(key)}: keys with "$" belong to the engine.`;
    report.error("reserved-key", message, keyOf(inside(home, "properties", key)));
  }
}

/** Checks one document's own nodes. Its children are documents of their own. */
export function checkNodes(definition: Definition, schemas: SchemaChecker, report: Reporter): void {
  const rules = { definition, report, schemas };
  const labels = new Map<string, Node>();

  function visit(node: Node, verifies: string[], isCheck: boolean): void {
    const first = labels.get(node.label);
    if (first) {
      const message = `The label ${quote(node.label)} is already used on line ${first.position.line}.`;
      report.error("duplicate-label", message, at(node, "label"));
    } else if (node.node !== "invalid") {
      labels.set(node.label, node);
    }
    if ("out" in node && node.out !== undefined) schemas.check(node.out, at(node, "out"));
    checkKeys(node, rules);
    byKind(RULES, node, rules, isCheck);
    const around = node.node === "verify" ? [...verifies, node.label] : verifies;
    const checks = new Set(checksOf(node));
    for (const check of checks) checkCheck(check, around, rules);
    for (const inner of innerNodes(node)) visit(inner, around, checks.has(inner));
  }

  for (const field of ["input", "output"] as const) {
    const reference = definition[field];
    if (reference !== undefined) schemas.check(reference, at(definition, field));
  }
  checkInputSchema(rules);
  for (const node of definition.steps) visit(node, [], false);
}
