import { join } from "node:path";
import { expect, test } from "vitest";
import { plan } from "../../src/check/bounds/plan.js";
import { load, parse } from "../../src/index.js";
import { docket, folder, ROOT } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";

const range = (min, max = min) => ({ min, max });
const tool = (label, fields = {}) => ({ node: "tool", label, tool: "t", ...fields });
const planOf = async (steps, rest = {}) => plan(await parse(document(steps, rest)));
const listInput = (bounds) => ({
  input: { type: "object", required: ["list"], properties: { list: { type: "array", ...bounds } } },
});
const map = (body, fields = {}) => ({
  node: "map",
  label: "each",
  items: "{list}",
  body,
  ...fields,
});
const GOOD = { type: "object", properties: { good: { type: "boolean", description: "Good?" } } };

test("the vendor review takes at most 4 sessions, 4 judge requests and 2 reviews", async () => {
  const file = join(ROOT, "examples/vendor-review/vendor-review.yaml");
  const { code, json } = await docket(["plan", file, "--json"]);
  expect(code).toBe(0);
  expect(json()).toMatchObject({
    agentSessions: range(1, 4),
    judgeRequests: range(2, 4),
    reviews: range(0, 2),
    unbounded: [],
  });
  expect(json().nodes).toContainEqual(
    expect.objectContaining({ label: "grounding", judgeRequests: range(0, 2) }),
  );
});

test("the table names what leaves a bound open, and a budget that is too small is warned of", async () => {
  const written = document([tool("first"), map(tool("inner"))], { budget: { toolCalls: 0 } });
  const cwd = folder({ "flow.json": written });
  const { code, stdout, stderr } = await docket(["plan", "flow.json"], { cwd });
  expect(code).toBe(0);
  expect(stdout).toMatch(/whole run .* 1 or more\n/);
  expect(stdout).toMatch(/flow\.json:\d+:\d+ The map "each" has no "maxItems"/);
  expect(stdout).toContain("the budget, which may stop a run sooner: toolCalls 0.");
  expect(stderr).toContain("over-budget: Every run needs at least 1 toolCalls");
});

test("a map is bounded by its node, its list's schema or a literal list", async () => {
  const calls = async (fields, rest) => (await planOf(map(tool("a"), fields), rest)).toolCalls;
  expect(await calls({})).toEqual(range(0, null));
  expect(await calls({ maxItems: 4 }, listInput({ maxItems: 9 }))).toEqual(range(0, 4));
  expect(await calls({}, listInput({ minItems: 2, maxItems: 9 }))).toEqual(range(2, 9));
  expect(await calls({ items: [1, 2, 3] })).toEqual(range(3));
});

test("an unbounded map that calls nothing leaves nothing open", async () => {
  const bounds = await planOf(map({ node: "code", label: "a", code: "s => 1" }));
  expect(bounds).toMatchObject({ toolCalls: range(0), nodes: [], unbounded: [] });
});

test("a list keeps its bound through a sift, through code and into a child", async () => {
  const steps = [
    {
      node: "sift",
      label: "screen",
      items: "{list}",
      out: GOOD,
      batch: 4,
      keep: { question: "good" },
    },
    { node: "code", label: "some", code: "s => s.screen.items.filter(Boolean)" },
    {
      node: "workflow",
      label: "child",
      input: { list: "{some}" },
      workflow: document(map(tool("a"))),
    },
  ];
  const bounds = await planOf(steps, listInput({ minItems: 1, maxItems: 9 }));
  expect(bounds).toMatchObject({ judgeRequests: range(1, 3), toolCalls: range(0, 9) });
  expect(bounds.nodes.map(({ label }) => label)).toEqual(["screen", "child/a"]);
});

test("a branch that escalates is not charged for what follows it", async () => {
  const stop = { node: "escalate", label: "stop", reason: "No." };
  const branches = { a: { body: [tool("a"), tool("b"), stop] }, b: { body: [] } };
  const bounds = await planOf([{ node: "router", label: "r", value: "{v}", branches }, tool("c")]);
  expect(bounds.toolCalls).toEqual(range(1, 2));
});

test("nested reviews multiply, and a kept session counts once for its rounds", async () => {
  const verify = (label, body, maxReviews) => ({
    node: "verify",
    label,
    body,
    maxReviews,
    checks: [{ assert: "ok", feedback: "No." }],
  });
  const nested = (fields) => planOf(verify("outer", verify("inner", agentNode("a", fields), 3), 2));
  expect(await nested({ maxTurns: 5 })).toMatchObject({
    agentSessions: range(1, 6),
    agentTurns: range(1, 30),
    reviews: range(2, 8),
  });
  expect((await nested({ lifetime: "workflow" })).agentSessions).toEqual(range(1, 2));
});

test("an agent's own reviews stay in one session, and each takes a turn", async () => {
  const verify = {
    maxReviews: 5,
    checks: [{ node: "judge", label: "j", state: ["a"], out: GOOD }],
  };
  expect(await planOf(agentNode("a", { maxTurns: 3, verify }))).toMatchObject({
    agentSessions: range(1),
    agentTurns: range(1, 3),
    reviews: range(1, 3),
    judgeRequests: range(1, 3),
  });
});

test("delegates count as sessions with their own turns and tools", async () => {
  const lead = agentNode("lead", { delegates: ["reader"], maxTasks: 3, maxTurns: 4 });
  const directory = folder({
    "flow.json": document(lead, { agents: "reader.md" }),
    "reader.md": "---\nname: reader\nmaxTurns: 5\ntools: read\n---\nRead.\n",
  });
  expect(plan(await load(join(directory, "flow.json")))).toMatchObject({
    agentSessions: range(1, 4),
    agentTurns: range(1, 19),
    toolCalls: range(0, 300),
  });
});
