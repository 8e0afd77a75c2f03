// Files on a real server: the bytes travel through a shared folder, and never through a history.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { parse } from "../../src/index.js";
import { connect } from "../../src/temporal/connection.js";
import { readRecord } from "../../src/temporal/history.js";
import { resume, run } from "../../src/temporal/index.js";
import { PDF, PNG, png, READ, SCAN, TAKES_SCAN } from "../files/samples.js";
import { folder } from "../support/cli.js";
import { document } from "../support/workflows.js";
import { startTemporal, startWorker } from "./temporal-server.js";

const host = {
  agent: async ({ state, readFile }) => ({ value: `${(await readFile(state.scan)).size} bytes` }),
  tools: { make: { run: () => new File(["made"], "made.txt") } },
};
const files = mkdtempSync(join(tmpdir(), "docket-files-"));
let server, worker, client;

beforeAll(async () => {
  server = await startTemporal();
  client = await connect();
  worker = await startWorker({ host, files });
});

afterAll(async () => {
  await worker?.stop();
  await client?.connection.close();
  await server?.stop();
  rmSync(files, { recursive: true });
});

const start = async (steps, input, options, rest = {}) =>
  run(await parse(document(steps, rest)), input, { client, ...options });
const reading = (key) => ({ ...READ, label: `read-${key}`, state: { scan: `{${key}}` } });

test("files from the input, a tool and an answer reach a model, and no history", async () => {
  const steps = [
    { node: "tool", label: "make", tool: "make" },
    { node: "ask", label: "more", question: "Another?", out: "File" },
    ...["scan", "make", "more"].map(reading),
  ];
  const { runId } = await start(steps, { scan: png() }, { files }, TAKES_SCAN);
  const answers = { more: new File([PDF], "more.pdf") };
  expect((await resume(runId, { client, files, answers })).state).toMatchObject({
    scan: SCAN,
    "read-scan": `${PNG.length} bytes`,
    "read-make": "4 bytes",
    "read-more": `${PDF.length} bytes`,
  });
  expect(JSON.stringify(await readRecord(client, runId))).not.toContain(PNG.toString("base64"));
});

test("a run cannot read another run's file by making up its reference", async () => {
  await start([READ], { scan: png() }, { files });
  const forge = {
    node: "code",
    label: "scan",
    as: "scan",
    code: `() => (${JSON.stringify(SCAN)})`,
  };
  expect((await start([forge, READ], {}, { files })).error.code).toBe("unknown_file");
  expect((await start([READ], { scan: SCAN }, { files })).status).toBe("complete");
});

test("a run with files is refused without the folder, and fails at once with another one", async () => {
  const refusal = { code: "missing_files_folder" };
  await expect(start([READ], { scan: png() })).rejects.toMatchObject(refusal);
  const make = { node: "tool", label: "make", tool: "make", out: "File" };
  await expect(start([make], {})).rejects.toMatchObject(refusal);
  const { error, usage } = await start([READ], { scan: png() }, { files: folder() });
  expect([error.code, usage.agentTurns]).toEqual(["unknown_file", 0]);
});
