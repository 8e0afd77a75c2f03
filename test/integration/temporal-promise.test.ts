// Side effects, deploys and long sessions on a real server.
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { parse } from "../../src/index.js";
import { connect } from "../../src/temporal/connection.js";
import { readRecord } from "../../src/temporal/history.js";
import { resume, run } from "../../src/temporal/index.js";
import { askNode, mapNode, toolNode } from "../runtime/journaled.js";
import { agentNode, document } from "../support/workflows.js";
import { startTemporal, startWorker } from "./temporal-server.js";

/** The idempotency key of each call of `pay`. */
const paid = [];
const timesPaid = (runId, address) => paid.filter((key) => key === `${runId}:${address}`).length;
const addresses = ({ questions = [] }) => questions.map(({ address }) => address);
const page = (number) => String(number).padEnd(20_000, ".");

async function pay({ act }, { idempotencyKey, signal }) {
  const first = !paid.includes(idempotencyKey);
  paid.push(idempotencyKey);
  if (act === "fail") throw new Error("Declined.");
  if (act === "hang" && first) await sleep(60_000, undefined, { signal });
  return 1;
}

/** Fails once `pay` has begun at that address. */
async function check({ after }, { idempotencyKey }) {
  while (timesPaid(idempotencyKey.split(":")[0], after) === 0) await sleep(10);
  throw new Error("No.");
}

/** Runs `code` and asks for its `n`. Or reads `turns` pages, and says whether it was always shown all of them. */
async function agent({ state, history, tools, instructions }) {
  if (state.code) {
    if (history.length === 2) return { value: String(history[1].results[0].value) };
    return { toolCalls: [{ name: "eval", args: { code: history.length ? "n" : state.code } }] };
  }
  const whole = history.every(({ results }, turn) => results[0].value === page(turn));
  if (!whole || history.length === state.turns)
    return { value: `${whole} ${instructions} ${tools[0].description}` };
  return { toolCalls: [{ name: "read", args: { number: history.length } }] };
}

const read = { description: "Raeds.", repeatable: true, run: ({ number }) => page(number) };
const host = { agent, tools: { pay: { run: pay }, check: { repeatable: true, run: check }, read } };

const workers = [];
let server, client;

const addWorker = async () => workers.push(await startWorker({ host }));

beforeAll(async () => {
  server = await startTemporal();
  client = await connect();
  await addWorker();
});

afterAll(async () => {
  await Promise.all(workers.map((worker) => worker.stop()));
  await client?.connection.close();
  await server?.stop();
});

const start = async (steps, options = {}) =>
  run(await parse(document(steps)), {}, { client, ...options });
const parallel = (branches, fields = {}) => ({ node: "parallel", label: "p", branches, ...fields });
const failAfter = (after, fields = {}) =>
  toolNode("check", { tool: "check", args: { after }, ...fields });
const hangs = (fields = {}) =>
  toolNode("t", { args: { act: "hang" }, timeout: "300ms", ...fields });
const reader = (label, turns) =>
  agentNode(label, { tools: ["read"], state: { turns }, maxTurns: turns + 1, maxToolCalls: 1000 });

/** A map whose `body` only the last of its ten items comes to, in the second of two shards. */
function sharded(body, fields = {}) {
  const heavy = { node: "loop", label: "l", when: "item < 0", maxIters: 300, until: "item < 0" };
  const items = Array.from({ length: 10 }, (_, index) => index);
  return mapNode("m", items, [{ ...heavy, body: toolNode("never") }, ...body], {
    concurrency: 16,
    result: "{item}",
    ...fields,
  });
}

test.each([
  ["the run", "t", toolNode("t", { args: { act: "fail" } })],
  ["a shard", "m[9]/t", sharded([toolNode("t", { args: { act: "fail" }, when: "item == 9" })])],
])("a failed tool in %s runs again only once its error was shown", async (_, address, node) => {
  const { runId } = await start(parallel([[askNode("a"), askNode("b")], node]));
  await resume(runId, { client, answers: { a: true } });
  const { error } = await resume(runId, { client, answers: { b: true } });
  expect([error.address, timesPaid(runId, address)]).toEqual([address, 1]);
  await resume(runId, { client });
  expect(timesPaid(runId, address)).toBe(2);
});

const lastHangs = hangs({ when: "item == 9" });
const caught = { failedAs: "problem" };

test.each([
  ["a branch", "t", parallel([failAfter("t"), hangs()], caught)],
  ["a shard in a branch", "m[9]/t", parallel([failAfter("m[9]/t"), sharded([lastHangs])], caught)],
  [
    "another shard",
    "m[9]/t",
    sharded([failAfter("m[9]/t", { when: "item == 0" }), lastHangs], caught),
  ],
  [
    "its own shard",
    "m[9]/t",
    sharded([failAfter("m[9]/t", { when: "item == 8" }), lastHangs], caught),
  ],
])("a failure does not hide an unknown outcome in %s", async (_, address, node) => {
  for (const [decision, times] of [
    [{ answers: { [address]: 1 } }, 1],
    [{ retry: [address] }, 2],
  ]) {
    const { runId, status, questions } = await start(node);
    expect([status, addresses({ questions })]).toEqual(["waiting", [address]]);
    expect(addresses(await resume(runId, { client }))).toEqual([address]);
    const { output } = await resume(runId, { client, ...decision });
    expect([output?.problem.message, timesPaid(runId, address)]).toEqual(["No.", times]);
  }
});

test("a caught timeout of code is not run again by a later walk", async () => {
  const endless = { node: "code", label: "c", as: "c", code: "() => { for (;;); }", ...caught };
  const { runId } = await start([endless, toolNode("t"), askNode("q")]);
  const { output } = await resume(runId, { client, answers: { q: true } });
  expect(output.problem.code).toBe("code_timeout");
  const { events } = await client.workflow.getHandle(runId).fetchHistory();
  const results = events
    .flatMap((event) => [
      ...Object.values(event.markerRecordedEventAttributes?.details ?? {}),
      event.activityTaskCompletedEventAttributes?.result ?? [],
    ])
    .flat()
    .map(({ payloads }) => String(Buffer.from(payloads[0].data)));
  expect(results.filter((text) => text.includes("code_timeout"))).toHaveLength(1);
});

const large = { node: "code", label: "large", as: "large", code: '() => "x".repeat(100000)' };

test.each([
  ["code", { node: "code", label: "c", code: "() => { for (;;); }" }],
  ["a script", agentNode("a", { tools: ["eval"], state: { code: "for (;;);" } })],
  [
    "code with a large input",
    [large, { node: "code", label: "c", code: "s => { while (s.large); }" }],
  ],
])("a cancellation does not wait for %s to end", async (runId, node) => {
  const stop = new AbortController();
  const result = start(node, { runId, signal: stop.signal });
  const handle = client.workflow.getHandle(runId);
  const pending = async () =>
    (await handle.describe()).raw.pendingActivities.map(({ activityType }) => activityType.name);
  await expect.poll(pending, { timeout: 60_000 }).toEqual([expect.stringMatching(/^run/)]);
  stop.abort();
  expect((await result).status).toBe("cancelled");
  const { events } = await handle.fetchHistory();
  expect(events.some((event) => event.activityTaskCancelRequestedEventAttributes)).toBe(true);
});

test("slow code gets a large input, and a slow script keeps its variables", async () => {
  const count = "let n = 0; while (n < 2e7) n++;";
  const { output, error } = await start([
    large,
    { node: "code", label: "c", as: "c", code: `s => { ${count} return n + s.large.length }` },
    agentNode("a", { tools: ["eval"], state: { code: count } }),
  ]);
  expect(error ?? [output.c, output.a]).toEqual([2e7 + 1e5, "20000000"]);
});

test("after a deploy, finished turns replay and new ones see the new tools", async () => {
  const { runId } = await start([reader("a", 1), askNode("q"), reader("b", 1)]);
  read.description = "Reads.";
  const { output } = await resume(runId, { client, answers: { q: true } });
  expect(output).toMatchObject({ a: "true Do it. Raeds.", b: "true Do it. Reads." });
});

test("a session of 500 turns with 20 KB results fits one history, on two workers", async () => {
  await addWorker();
  const turns = [];
  const onEvent = ({ call }) => call?.kind === "agent" && turns.push(call.request.history.length);
  const { runId, state } = await start([reader("a", 500), askNode("q")], { onEvent });
  expect(state.a).toMatch(/^true Do it\. R/);
  expect(turns).toEqual(Array.from({ length: 501 }, (_, turn) => turn));
  const { historySize } = await client.workflow.getHandle(runId).describe();
  expect(historySize).toBeLessThan(25_000_000);
  const { events } = await readRecord(client, runId);
  const { history } = events.findLast(({ call }) => call?.kind === "agent").call.request;
  expect(history.map(({ results }) => results[0].value)).toEqual(turns.slice(0, -1).map(page));
}, 600_000);
