import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { docket } from "../support/cli.js";
import { askNode, DESK, fanOut, MARKUP, project, RUN } from "../support/sample-run.js";
import { agentNode } from "../support/workflows.js";

const untimed = (text) => text.replace(/ +[\d.]+m?s$/gm, "");
const statuses = (nodes) =>
  nodes.flatMap(({ address, status, children }) => [`${address} ${status}`, ...statuses(children)]);

async function ran(steps) {
  const cwd = project(steps);
  await docket([...RUN, "--run-id", "first"], { cwd });
  return { cwd, show: (...flags) => docket(["show", "last", ...flags], { cwd }) };
}

test("show tells what ran, with the model that answered, the tools given and the tokens", async () => {
  const { cwd, show } = await ran(DESK);
  const [text, json, lines] = await Promise.all([
    docket(["show", "fir"], { cwd }),
    show("--json"),
    show("--jsonl"),
  ]);
  expect(untimed(text.stdout)).toMatchInlineSnapshot(`
    "test (run first): complete,
    ├─ ✓ triage  router  → refund (confidence 0.80)  real-model  550 tokens  $0.0500
    │  └─ ✓ investigate  agent  real-model  tools: lookup, task  440 tokens  $0.0400
    │     ├─ ✓ turn 0  real-model  110 tokens  $0.0100
    │     ├─ ✓ lookup  tool  {"order":12}
    │     ├─ ✓ task  tool  {"agent":"scout","description":"Look."}  220 tokens  $0.0200
    │     │  └─ ✓ scout  delegate  real-model  tools: lookup  220 tokens  $0.0200
    │     │     ├─ ✓ turn 0  real-model  110 tokens  $0.0100
    │     │     ├─ ✓ lookup  tool  {"order":12}
    │     │     └─ ✓ turn 1  real-model  110 tokens  $0.0100
    │     └─ ✓ turn 1  real-model  110 tokens  $0.0100
    ├─ – never  code  skipped
    └─ ✓ writer  agent  2 reviews  real-model  tools: none  220 tokens  $0.0200
       ├─ ✓ turn 0  real-model  110 tokens  $0.0100
       ├─ ↺ review 0  rejected
       │  │ Not a draft, please.
       │  └─ ↺ writer != 'draft'  assert  rejected
       ├─ ✓ turn 1  real-model  110 tokens  $0.0100
       └─ ✓ review 1
          └─ ✓ writer != 'draft'  assert
    3 agent sessions, 1 judge request, 2 reviews, 2 tool calls, 770 tokens, $0.0700
    "
  `);
  expect(json.json()).toMatchObject({
    runId: "first",
    status: "complete",
    output: { writer: MARKUP },
  });
  expect(json.json().nodes[0].children[0]).toMatchObject({
    address: "investigate",
    model: "real-model",
    tools: ["lookup", "task"],
    usage: { inputTokens: 400, outputTokens: 40, costUsd: 0.04 },
  });
  const events = lines.stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect([events[0].type, events.at(-1).type]).toEqual(["run.start", "run.end"]);
});

test("a resumed run has one entry for each address, with its latest status", async () => {
  const group = (label) => ({ node: "group", label: `in-${label}`, body: askNode(label) });
  const { cwd, show } = await ran([
    { node: "parallel", label: "both", branches: [group("a"), group("b")] },
  ]);
  await docket(["resume", "last", "--answer", "b=true"], { cwd });
  expect(statuses((await show("--json")).json().nodes)).toEqual([
    "both waiting",
    "in-a waiting",
    "a waiting",
    "in-b complete",
    "b complete",
  ]);
});

test("a killed run is shown as interrupted, with what it had finished", async () => {
  const { show } = await ran([agentNode("fine"), agentNode("crash")]);
  const { status, nodes } = (await show("--json")).json();
  expect(status).toBe("interrupted");
  expect(nodes[0].status).toBe("complete");
  expect(statuses(nodes).join()).not.toContain("running");
});

test("a reused reply is marked, and costs nothing", async () => {
  const { cwd, show } = await ran([agentNode("only")]);
  await docket([...RUN, "--reuse", "first"], { cwd });
  expect((await show("--json")).json().nodes[0]).toMatchObject({
    source: "reused",
    usage: { inputTokens: 0, costUsd: 0 },
  });
});

test("the page holds a large value once, and no markup or escape code gets out of a reply", async () => {
  const { cwd, show } = await ran(fanOut(200));
  const [text] = await Promise.all([show(), show("--html", "out/run.html")]);
  expect(text.stdout).toContain("<b>bold</b>\\u001b[31m");
  const page = readFileSync(join(cwd, "out/run.html"), "utf8");
  expect(page.split("long ".repeat(20_000))).toHaveLength(2);
  expect(page).not.toContain("<img src=x");
});

test("an unknown run, two formats at once and an unwritable file are the user's to put right", async () => {
  const { cwd, show } = await ran([agentNode("only")]);
  const results = await Promise.all([
    docket(["show", "frist"], { cwd }),
    show("--json", "--jsonl"),
    show("--html", "."),
  ]);
  expect(results.map(({ code }) => code)).toEqual([2, 2, 2]);
  expect(results[0].stderr).toContain('Did you mean "first"?');
  expect(results[2].stderr).toContain("Cannot write .");
});
