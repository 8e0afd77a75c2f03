// Deadlines, approvals, waits and scripts, in coverage and in recordings.
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { load, run } from "../../src/index.js";
import { Coverage } from "../../src/scenarios/coverage.js";
import { recordRun } from "../../src/scenarios/recording/record.js";
import { runScenario } from "../../src/scenarios/run-scenario.js";
import { askNode, journaled } from "../runtime/journaled.js";
import { folder } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";

afterEach(() => vi.useRealTimers());

test("a run is recorded at each stop but a wait, and its replay covers what it did", async () => {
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
  await expect(record()).rejects.toThrow("it waits at cool until");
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
