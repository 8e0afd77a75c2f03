// Waits, deadlines, approvals and scripts on a real server, with its own timers.
import { tmpdir } from "node:os";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { openHost } from "../../src/adapters/index.js";
import { parse } from "../../src/index.js";
import { connect } from "../../src/temporal/connection.js";
import { readRecord } from "../../src/temporal/history.js";
import { resume, run } from "../../src/temporal/index.js";
import { askNode, mapNode } from "../runtime/journaled.js";
import { agentNode, document } from "../support/workflows.js";
import { startTemporal, startWorker } from "./temporal-server.js";

const overrides = {
  agent: async ({ history }) => ({
    ...(history.length > 0 ? { value: "Paid." } : { toolCalls: [{ name: "pay" }] }),
    usage: { costUsd: 1 },
  }),
  tools: { pay: { run: (_, { addUsage }) => addUsage({ costUsd: 0.5 }) } },
};

let server, worker, client;

beforeAll(async () => {
  server = await startTemporal();
  client = await connect();
  const config = { interpreters: { bash: ["bash"] } };
  const host = await openHost({ config, workspace: tmpdir(), overrides });
  worker = await startWorker({ host });
});

afterAll(async () => {
  await worker?.stop();
  await client?.connection.close();
  await server?.stop();
});

const start = async (steps, input = {}) => run(await parse(document(steps)), input, { client });
/** What a run comes to with nobody resuming it. */
const resultOf = ({ runId }) => client.workflow.getHandle(runId).result();

test("a short wait is slept through, and a script and the time come from the worker", async () => {
  const { output } = await start([
    { node: "tool", label: "before", tool: "now" },
    { node: "wait", label: "nap", for: "1s" },
    { node: "tool", label: "after", tool: "now" },
    { node: "script", label: "echo", with: "bash", source: "cat", state: ["after"], out: {} },
  ]);
  expect(Date.parse(output.echo.after) - Date.parse(output.before)).toBeGreaterThanOrEqual(1_000);
});

test("a long wait stops the run with a timer, which a resume does not move", async () => {
  const { runId, ...stopped } = await start({ node: "wait", label: "cool", for: "900d" });
  expect(stopped).toMatchObject({ status: "waiting", questions: [], wakeAt: expect.any(Number) });
  expect(await resume(runId, { client })).toMatchObject(stopped);
  await vi.waitFor(async () => {
    const { events } = await client.workflow.getHandle(runId).fetchHistory();
    expect(events.at(-1)).toHaveProperty("timerStartedEventAttributes.timerId");
  }, 10_000);
});

test("a deadline wakes the run by itself", async () => {
  const stopped = await start(askNode("sure", { deadline: "3s", default: false }));
  expect(stopped.questions).toMatchObject([{ dueAt: stopped.wakeAt }]);
  expect((await resultOf(stopped)).state).toEqual({ sure: false, sure$expired: true });
});

test("so it does in the shards of a large map, where an answer in time stands", async () => {
  const items = Array.from({ length: 260 }, (_, index) => index);
  const sure = askNode("sure", { when: "item % 255 == 0", deadline: "20s", default: false });
  const stopped = await start(mapNode("each", "{items}", sure, { result: "{sure?}" }), { items });
  await resume(stopped.runId, { client, answers: { "each[0]/sure": true } });
  const { each } = (await resultOf(stopped)).output;
  expect([each[0], each[255]]).toEqual([true, false]);
});

test("an approval says who gave it, and the tool's cost is counted", async () => {
  const approve = { tools: ["pay"], deadline: "2d" };
  const { runId, questions } = await start(agentNode("clerk", { tools: ["pay"], approve }));
  const answers = { [questions[0].address]: { approved: true } };
  const result = await resume(runId, { client, answers, by: "finance" });
  expect(result).toMatchObject({ status: "complete", usage: { costUsd: 2.5 } });
  const { events } = await readRecord(client, runId);
  expect(events).toContainEqual(expect.objectContaining({ type: "call.end", by: "finance" }));
});
