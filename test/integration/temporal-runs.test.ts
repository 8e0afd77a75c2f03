// The run service on a real server, with every payload encrypted.
import { randomBytes } from "node:crypto";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { connect } from "../../src/temporal/connection.js";
import { openRuns, runWorker } from "../../src/temporal/index.js";
import { describeService, tool, workflowOf } from "../runs/service.js";
import { startTemporal } from "./temporal-server.js";

const stopWorker = new AbortController();
/** One worker serves all the tests, each of which puts its tools here. */
const tools = {};
let server, worker, client;

beforeAll(async () => {
  process.env.DOCKET_ENCRYPTION_KEY = randomBytes(32).toString("base64");
  server = await startTemporal();
  client = await connect();
  await new Promise((onReady, fail) => {
    worker = runWorker({ host: { tools }, signal: stopWorker.signal, onReady }).catch(fail);
  });
});

afterAll(async () => {
  stopWorker.abort();
  await worker;
  await client?.connection.close();
  await server?.stop();
  delete process.env.DOCKET_ENCRYPTION_KEY;
});

async function open(host) {
  Object.assign(tools, host.tools);
  const runs = await openRuns({ client });
  onTestFinished(() => runs.close());
  return runs;
}

describe("the run service on Temporal", () => describeService(open));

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
