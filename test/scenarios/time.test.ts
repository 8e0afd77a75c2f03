// Deadlines, approvals, waits and scripts, in coverage and in recordings.
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { load, run } from "../../src/index.js";
import { Coverage } from "../../src/scenarios/coverage.js";
import { recordRun } from "../../src/scenarios/recording/record.js";
import { runScenario } from "../../src/scenarios/run-scenario.js";
import { askNode, journaled, mapNode } from "../runtime/journaled.js";
import { folder } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";

afterEach(() => vi.useRealTimers());

test("a run is recorded at each stop, and its replay covers what it did", async () => {
  const directory = folder({
    "flow.json": document([
      askNode("sure", { deadline: "1d", default: true }),
      { node: "wait", label: "cool", for: "2d" },
      {
        node: "script",
        label: "sum",
        with: "calc",
        source: "1",
        state: {},
        out: { type: "number" },
      },
      agentNode("clerk", { tools: ["pay"], approve: ["pay"] }),
      { node: "end", label: "stop", result: ["{sure$expired}", "{sum}"] },
    ]),
  });
  const { host, store, resume } = journaled({
    agent: ({ history }) => ({
      ...(history.length > 0 ? { value: "Paid." } : { toolCalls: [{ name: "pay" }] }),
      usage: { costUsd: 1 },
    }),
    tools: { pay: { run: (_, { addUsage }) => addUsage({ costUsd: 0.5 }) } },
    interpreters: { calc: async () => "3\n" },
  });
  const file = join(directory, "run.scenarios.yaml");
  const record = () => recordRun(store.read("r"), { file, redact: (value) => value });
  const workflow = await load(join(directory, "flow.json"));

  vi.setSystemTime((await run(workflow, {}, { host, store, runId: "r" })).wakeAt);
  expect((await record()).scenario.expect.questions).toMatchObject([{ address: "sure" }]);
  vi.setSystemTime((await resume()).wakeAt);
  expect((await record()).scenario).toMatchObject({
    replies: { cool: { waiting: true } },
    expect: { status: "waiting" },
  });
  const [{ address }] = (await resume()).questions;
  await resume({ answers: { [address]: { approved: true, args: { sum: 1 } } }, by: "finance" });

  const { scenario, sameUsage } = await record();
  expect(scenario.replies.sure).toEqual({ deadline: true });
  expect(scenario.expect).toMatchObject({ output: [true, 3], usage: { costUsd: 2.5 } });
  expect(sameUsage).toBe(true);
  const coverage = new Coverage();
  coverage.add(workflow.definition, (await runScenario(workflow, scenario)).events);
  expect(coverage.report().uncovered.map(({ message }) => message)).toEqual([
    'the question "sure" is never answered in time',
    'no tool call of "clerk" is refused',
  ]);

  const replies = { ...scenario.replies, sum: { deadline: true } };
  const { problems } = await runScenario(workflow, { ...scenario, replies, requests: undefined });
  expect(problems).toEqual([expect.stringContaining("has no deadline")]);
});

test("a recording stops at the waits that its run is at, and passes the others", async () => {
  const directory = folder({
    "flow.json": document(
      mapNode("m", "{times}", [{ node: "wait", label: "until", at: "{item}" }, askNode("q")]),
    ),
  });
  const workflow = await load(join(directory, "flow.json"));
  const { store } = journaled();
  const times = ["2001-01-01T00:00:00Z", "2101-01-01T00:00:00Z"];
  await run(workflow, { times }, { store, runId: "r" });
  const file = join(directory, "run.scenarios.yaml");
  const { scenario } = await recordRun(store.read("r"), { file, redact: (value) => value });
  expect(scenario.replies).toEqual({ "m[1]/until": { waiting: true } });
  expect(scenario.expect.questions).toMatchObject([{ address: "m[0]/q" }]);

  const problemsWith = async (replies) =>
    (await runScenario(workflow, { ...scenario, replies })).problems;
  const until = [{ waiting: false }, { waiting: true }];
  expect(await problemsWith({ until, q: { waiting: true } })).toEqual([]);
  expect((await problemsWith({}))[0]).toContain("questions");
  expect((await problemsWith({ until: { value: 1 } }))[0]).toContain("must be { waiting: true }");
});
