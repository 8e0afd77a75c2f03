// The run service on a real server, with every payload encrypted.
import { randomBytes } from "node:crypto";
import { Client } from "@temporalio/client";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { connect } from "../../src/temporal/connection.js";
import { openRuns, resume } from "../../src/temporal/index.js";
import {
  ask,
  asked,
  beside,
  collect,
  describeService,
  gate,
  tool,
  until,
  walksOf,
  workflowOf,
} from "../runs/service.js";
import { agentNode } from "../support/workflows.js";
import { launch, startTemporal, startWorker } from "./temporal-server.js";

/** One worker serves all the tests, each of which puts its tools here. */
const tools = {};
let agent;
let server, worker, client;

beforeAll(async () => {
  process.env.DOCKET_ENCRYPTION_KEY = randomBytes(32).toString("base64");
  server = await startTemporal();
  client = await connect();
  worker = await startWorker({ host: { tools, agent: (request) => agent(request) } });
});

afterAll(async () => {
  await worker?.stop();
  await client?.connection.close();
  await server?.stop();
  delete process.env.DOCKET_ENCRYPTION_KEY;
});

async function open(host, options = {}) {
  agent = host.agent;
  Object.assign(tools, host.tools);
  const runs = await openRuns({ client, ...options });
  onTestFinished(() => runs.close());
  return runs;
}

describe("the run service on Temporal", () => describeService(open));

it("takes up answers in a large map's shards, whether they wait or work, and lets one expire", async () => {
  const [slow, first, shipped] = [gate(), gate(), []];
  const ship = { run: ({ item }) => (shipped.push(item) === 1 ? first.run() : 1) };
  const runs = await open({ tools: { slow, ship } });
  const body = [
    ask("ok", { when: "item < 2" }),
    ask("soon", { when: "item == 129", deadline: "1s", default: false }),
    { ...tool("ship"), args: { item: "{item}" }, when: "item < 2" },
  ];
  const items = Array.from({ length: 130 }, (_, index) => index);
  const map = { node: "map", label: "each", items, concurrency: 200, body, result: "{soon?}" };
  const { runId } = await runs.start(await beside([map], [tool("slow")]));
  const addresses = async () => (await runs.get(runId)).questions.map(({ address }) => address);
  await until(async () => expect(await addresses()).toEqual(["each[0]/ok", "each[1]/ok"]));
  for (const item of [0, 1]) {
    await runs.answer(runId, { answers: { [`each[${item}]/ok`]: true } });
    await until(() => expect(shipped).toContain(item));
    await asked(runs, runId, 1 - item);
  }
  first.open();
  slow.open();
  expect((await runs.result(runId)).state.each[129]).toBe(false);
  expect([shipped, await walksOf(runs, runId)]).toEqual([[0, 1], 1]);
  const { events } = await client.workflow.getHandle(runId).fetchHistory();
  expect(events.filter((it) => it.childWorkflowExecutionStartedEventAttributes)).toHaveLength(2);
});

it("lets a question in a shard's shard expire, and takes another's answer there", async () => {
  const runs = await open({});
  const body = [
    ask("ok", { when: "item == 0" }),
    ask("soon", { when: "item == 259", deadline: "1s", default: false }),
  ];
  const items = Array.from({ length: 260 }, (_, index) => index);
  const inner = { node: "map", label: "inner", items: "{item}", body, result: "{soon?}" };
  const lists = [items, ...Array(29).fill([])];
  const outer = { node: "map", label: "outer", items: lists, body: [inner], result: "{inner}" };
  const { runId } = await runs.start(await workflowOf([outer]));
  const addresses = async () => (await runs.get(runId)).questions.map(({ address }) => address);
  await until(async () => expect(await addresses()).toEqual(["outer[0]/inner[0]/ok"]));
  await runs.answer(runId, { answers: { "outer[0]/inner[0]/ok": true } });
  expect((await runs.result(runId)).state.outer[0][259]).toBe(false);
  async function firstShardOf(id) {
    const { events } = await client.workflow.getHandle(id).fetchHistory();
    const [started] = events.flatMap((it) => it.childWorkflowExecutionStartedEventAttributes ?? []);
    return started?.workflowExecution.workflowId;
  }
  expect(await firstShardOf(await firstShardOf(runId))).toBeDefined();
});

it("has Temporal select by tag and workflow once it has the attribute, and still finds earlier runs", async () => {
  const tags = ["it's \\ a tag"];
  const start = async (runs, name, tags) =>
    (await runs.start(await workflowOf([ask("ok")], { name }), {}, { tags })).runId;
  const earlier = await start(await open({}), "wanted", tags);
  const create = "operator search-attribute create --name DocketKeys --type KeywordList";
  expect((await launch("temporal", create.split(" ")).ended).code).toBe(0);
  await until(() => client.workflow.count("DocketKeys = 'none'"));
  const own = await connect();
  onTestFinished(() => own.connection.close());
  const runs = await openRuns({ client: own });
  const many = Array.from({ length: 49 }, (_, index) => `tag ${index}`);
  const later = await start(runs, "wanted", [...tags, ...many]);
  const others = [await start(runs, "other", tags), await start(runs, "wanted", many)];
  await until(async () => expect((await runs.list({ limit: 1 })).runs[0].runId).toBe(others[1]));

  const list = vi.spyOn(own.workflow, "list");
  const page = await runs.list({ workflow: "wanted", tags });
  expect(page.runs.map(({ runId }) => runId)).toEqual([later, earlier]);
  const read = await collect(client.workflow.list(list.mock.calls[0][0]));
  expect(read.filter(({ workflowId }) => others.includes(workflowId))).toEqual([]);
});

it("lets a worker's agent stream, unless a budget depends on its token counts", async () => {
  const usage = { inputTokens: 1, outputTokens: 1 };
  const runs = await open({ agent: ({ usageFirst }) => ({ value: `${usageFirst}`, usage }) });
  const workflow = await workflowOf([agentNode("said")]);
  const said = async (budget) =>
    (await runs.result((await runs.start(workflow, {}, { budget })).runId)).state.said;
  expect([await said({}), await said({ outputTokens: 100 })]).toEqual(["false", "true"]);
});

/** A client that lets `around` see each update as it is sent. */
function watchingUpdates(around) {
  const startUpdate = (input, next) => around(input, () => next(input));
  return new Client({
    connection: client.connection,
    interceptors: { workflow: [{ startUpdate }] },
  });
}

it("refuses an answer to a workflow that is closed from outside while the answer is on its way", async () => {
  const closing = watchingUpdates(async ({ workflowExecution }, send) => {
    await client.workflow.getHandle(workflowExecution.workflowId).terminate();
    return send();
  });
  const runs = await open({}, { client: closing });
  const { runId } = await runs.start(await workflowOf([ask("ok")]));
  await runs.result(runId);
  await expect(runs.answer(runId, { answers: { ok: true } })).rejects.toMatchObject({
    code: "question_closed",
  });
});

it("sends the reason for refusing a resume encrypted", async () => {
  const runs = await open({});
  const { runId } = await runs.start(await workflowOf([ask("ok", { out: { enum: ["private"] } })]));
  await runs.result(runId);
  let failure;
  const watching = watchingUpdates(async (_, send) => {
    const sent = await send();
    failure = sent.outcome.failure;
    return sent;
  });
  await expect(resume(runId, { client: watching, answers: { ok: "other" } })).rejects.toMatchObject(
    {
      code: "invalid_answer",
      message: expect.stringContaining("private"),
    },
  );
  expect(Buffer.from(failure.constructor.encode(failure).finish()).includes("private")).toBe(false);
});

it("keeps no content in the history, and explains a wrong or missing key", async () => {
  const runs = await open({ tools: { look: { run: () => "private reply" } } });
  const fail = { node: "end", label: "stop", error: "private error" };
  const { runId } = await runs.start(await workflowOf([tool("look"), fail]), {
    a: "private input",
  });
  expect((await runs.result(runId)).error.message).toContain("private error");
  await client.workflow
    .getHandle(runId)
    .result()
    .catch(() => {});
  const { events } = await client.workflow.getHandle(runId).fetchHistory();
  const stored = Buffer.concat(events.map((event) => event.constructor.encode(event).finish()));
  expect([stored.includes("docketRun"), stored.includes("private")]).toEqual([true, false]);

  onTestFinished(() => void vi.unstubAllEnvs());
  const keys = { store_key_missing: "", store_key_wrong: randomBytes(32).toString("base64") };
  for (const [code, key] of Object.entries(keys)) {
    vi.stubEnv("DOCKET_ENCRYPTION_KEY", key);
    const other = await openRuns();
    await expect(other.get(runId)).rejects.toMatchObject({ code });
    await other.close();
  }
});
