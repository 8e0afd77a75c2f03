import { expect, test } from "vitest";
import { parse, plan } from "../../src/index.js";
import { agentNode, document } from "../support/workflows.js";
import { diagnose } from "./diagnose.js";

const end = (fields) => ({ node: "end", label: "stop", ...fields });
const tool = (label, fields) => ({ node: "tool", label, tool: "get", ...fields });
const input = { type: "object", required: ["early"], properties: { early: { type: "boolean" } } };
const codesOf = async (steps, rest) =>
  (await diagnose(document(steps, rest))).map(({ code }) => code);

test.for([
  { node: "map", label: "m", items: [1], body: end(), result: 1 },
  { node: "parallel", label: "p", branches: [{ node: "group", label: "g", body: end() }] },
  { node: "verify", label: "v", maxReviews: 1, body: end(), checks: [tool("t")] },
  agentNode("a", { verify: { checks: [end()] } }),
])("an end cannot stand inside a $node", async (node) => {
  expect(await codesOf(node)).toEqual(["misplaced-end"]);
});

test("the document's result must be at hand where an end falls back on it", async () => {
  const steps = [end({ when: "early" }), tool("found")];
  const [{ severity, message }] = await diagnose(
    document(steps, { input: { ...input, additionalProperties: false }, result: "{found}" }),
  );
  expect(severity).toBe("error");
  expect(message).toContain('"found" is not set when "stop" ends the workflow');
});

test("an end's result is held to the output, and later nodes know that it did not run", async () => {
  const output = { type: "number" };
  const guard = end({ when: "problem != null", result: "none" });
  const steps = [tool("n", { out: { type: "object" }, failedAs: "problem" }), guard];
  expect(await codesOf(steps, { output, result: "{n.total}" })).toEqual(["schema-mismatch"]);
});

test("a parent may read what any ending of its child gives", async () => {
  const workflow = document(end({ when: "early", result: { a: 1 } }), { input, result: { b: 2 } });
  const child = { node: "workflow", label: "child", workflow, input: { early: true } };
  expect(await codesOf(child, { result: ["{child.a?}", "{child.b?}"] })).toEqual([]);
  expect(await codesOf(child, { result: "{child.c}" })).toEqual(["unknown-property"]);
});

test("a plan counts an early end, which does not end the caller, and scripts", async () => {
  const workflow = document([end({ when: "early" }), tool("inner")], { input });
  const child = { node: "workflow", label: "child", workflow, input: { early: true } };
  const script = { node: "script", label: "s", with: "bash", source: "date", state: {} };
  const bounds = plan(await parse(document([child, script])));
  expect(bounds.toolCalls).toEqual({ min: 1, max: 2 });
});

test.for([
  [end({ result: 1, error: "No." }), "misplaced-key"],
  [{ node: "wait", label: "w" }, "missing-key"],
  [{ node: "wait", label: "w", for: "1d", at: "2030-01-01" }, "misplaced-key"],
  [{ node: "wait", label: "w", for: "2 weeks" }, "invalid-value"],
  [{ node: "ask", label: "a", question: "?", out: {}, default: 1 }, "missing-key"],
  [
    {
      node: "ask",
      label: "a",
      question: "?",
      out: { type: "boolean" },
      deadline: "1d",
      default: "no",
    },
    "schema-mismatch",
  ],
  [agentNode("a", { approve: ["pay"] }), "invalid-value"],
])("%j gives %s", async ([node, code]) => {
  expect(await codesOf(node)).toEqual([code]);
});
