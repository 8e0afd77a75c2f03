// The v2 nodes that run an agent: agent, decide, extract, report and artifact.

import { isObject } from "../../base/json.js";
import { quote } from "../../base/wording.js";
import type * as V2 from "../../generated/agentrun.js";
import type { VerifyClause } from "../../generated/workflow.js";
import { isHostTool } from "../../language/agents.js";
import { readQuestions } from "../../language/questions.js";
import { selfContained } from "../../schema/references.js";
import { type Draft, withoutUndefined } from "./draft.js";
import { keyOf, sharedFields } from "./fields.js";
import { inCode, keyInCode, literal, stateFunction } from "./javascript.js";
import { readsKey, reference, shown } from "./reads.js";

type Session = V2.Agent | V2.Report | V2.TextArtifact;

const HINTS = ["effort", "thinking", "tier", "budget_usd", "context"] as const;
const REPORT_KEY = "report_markdown";
const OVERRIDE_BELOW = 0.3;

function refuseHostFields(
  { sopSection, images, context, tools = [] }: Session,
  draft: Draft,
): void {
  const refuse = (field: string, what: string, advice: string) =>
    draft.unsupported(what, advice, [field], { key: true });
  if (sopSection !== undefined) {
    refuse("sopSection", '"sopSection"', 'Put the text of the section in "instructions".');
  }
  if (images !== undefined) refuse("images", '"images"', "An agent is shown only JSON and text.");
  if (context === "fork") {
    refuse("context", '"context": "fork"', 'Show the agent what it needs with "state".');
  }
  for (const [index, name] of tools.entries()) {
    if (isHostTool(name)) continue;
    const advice = "Docket has a tool of its own by that name, so rename this one.";
    draft.unsupported(`A host's tool named ${quote(name)}`, advice, ["tools", index]);
  }
}

/** Code that lists the wording of each question that rejects the submission. */
function objections(
  { out, override }: V2.Verify,
  as: string,
  review: string,
  draft: Draft,
): string {
  const { questions } = readQuestions(selfContained(out, draft.conversion.schemas));
  const yesOrNo = Object.entries(questions).filter(([, { type }]) => type === "noul");
  return stateFunction(
    "const questions = [",
    ...yesOrNo.map(([id, { instructions }]) => `  [${literal(id)}, ${literal(instructions)}],`),
    "];",
    `const fields = Object.keys(${inCode([as])} ?? {});`,
    `const { answers } = ${keyInCode(`${review}$answers`)};`,
    "return questions",
    `  .filter(([id]) => answers[id].noul < (fields.includes(id) ? ${override?.below ?? OVERRIDE_BELOW} : 0.5))`,
    "  .map(([, wording]) => wording);",
  );
}

/** A judge that checks has one threshold and v2 has two, so here it only gathers the answers. */
function verifyClause(node: Session, verify: V2.Verify, as: string, draft: Draft): VerifyClause {
  const checks = draft.inner();
  const context = verify.state
    ? shown(verify.state, checks, ["verify", "state"])
    : shown(node.state, checks);
  const submission = reference([as], ["verify"], checks);
  const review = checks.scratchKey("review");
  checks.extra("review", ["verify"], {
    node: "judge",
    state: isObject(context) ? { ...context, submission } : { context, submission },
    out: verify.out,
    threshold: 0,
    as: review,
  });
  const failed = checks.compute("objections", ["verify"], objections(verify, as, review, draft));
  return withoutUndefined({
    maxReviews: verify.maxDrives,
    checks: [...checks.nodes, { assert: `${failed}.length === 0`, feedback: `{${failed}}` }],
  });
}

function session(node: Session, key: string, out: string | undefined, draft: Draft): void {
  refuseHostFields(node, draft);
  const hints = HINTS.filter((hint) => node[hint] !== undefined && node[hint] !== "fork");
  for (const hint of hints)
    draft.drop(hint, "is a hint to AgentRun's host, and has no effect here.");
  const { verify, tools } = node;
  const add = (as: string) =>
    draft.own({
      node: "agent",
      instructions: node.instructions,
      state: shown(node.state, draft),
      tools: tools && [...new Set(tools)],
      maxTurns: node.max_turns,
      out,
      as,
      verify: verify && verifyClause(node, verify, as, draft),
      ...sharedFields(node, draft, Object.fromEntries(hints.map((hint) => [hint, node[hint]]))),
    });
  // The candidate would hide the older value that the review's state names.
  draft.writing(key, add, verify !== undefined && readsKey(verify.state ?? node.state, key));
}

export function agent(node: V2.Agent, draft: Draft): void {
  session(node, keyOf(node, draft), node.out, draft);
}

export function report(node: V2.Report | V2.TextArtifact, draft: Draft): void {
  if (node.node === "artifact" && node.type !== "markdown" && node.type !== "report") {
    const what = `An artifact of type ${quote(node.type)}`;
    draft.unsupported(what, "Have a tool write the file.", ["type"]);
    return;
  }
  const { root } = draft.conversion.document;
  const last = root.node === "chain" ? ["root", "steps", root.steps.length - 1] : ["root"];
  if (literal(draft.at) !== literal(last)) {
    const message = "A report can only be the last root step of the outermost workflow.";
    draft.error("misplaced-report", message, []);
  }
  session(node, REPORT_KEY, undefined, draft);
}
