// The journal at scale: pages of a long list, growth by answer, a shared file, and a large prune.
//   node bench/journal.mjs [list] [answers] [files] [prune]
import { randomBytes } from "node:crypto";
import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Database from "libsql";
import { openStore } from "../dist/journal/store.js";
import { deleteRuns } from "../dist/runs/prune.js";
import { parse } from "../dist/runtime/load.js";
import { resume } from "../dist/runtime/resume.js";
import { run } from "../dist/runtime/run.js";

const RUNS = 100_000;
const PRUNED_MB = Number(process.env.PRUNED_MB ?? 512);

const ask = { node: "ask", label: "q", question: "Is {item} right?", out: { type: "boolean" } };
const asking = await parse({
  version: 1,
  name: "asking",
  steps: { node: "map", label: "m", items: "{items}", body: ask },
});
const numbers = (length) => Array.from({ length }, (_, index) => index);

function megabytesIn(directory) {
  const files = readdirSync(directory, { recursive: true }).map((name) => join(directory, name));
  return files.reduce((total, file) => total + statSync(file).size, 0) / 1e6;
}

async function time(label, work, repeats = 1) {
  const [started, cpu] = [performance.now(), process.cpuUsage()];
  for (let count = 0; count < repeats; count++) await work();
  const { user, system } = process.cpuUsage(cpu);
  const each = (ms) => (ms / repeats).toFixed(1);
  console.log(
    `${label}: ${each(performance.now() - started)} ms (CPU ${each((user + system) / 1000)})`,
  );
}

async function list(store) {
  await run(asking, { items: [0] }, { store, tags: ["all"] });
  // Copies of the one run's rows, as 100,000 real commits would take minutes.
  new Database(join(store.directory, "journal.db")).exec(`
    WITH RECURSIVE copy(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM copy WHERE n < ${RUNS})
    INSERT INTO runs SELECT n, 'run-' || n, workflow, started + n, tags || 'customer-' || n || char(10),
      owner, status, wake, ending, state, file FROM copy, runs;
    INSERT INTO batches SELECT key, number, time, usage, checksum, iif(number = 0, body, '[]')
      FROM runs, batches WHERE key > 1 AND run = 1;
    INSERT INTO questions SELECT runs.key, runs.key, runs.workflow, address, body
      FROM runs, questions WHERE runs.key > 1`);
  for (const query of [
    {},
    { status: "waiting", tags: ["all"], after: "50000" },
    // These find little or nothing, and so look at every run.
    { status: "failed" },
    { status: "interrupted" },
    { workflow: "other" },
    { tags: ["all", "customer-2"], workflow: "asking" },
    { since: Date.now() + 3_600_000 },
  ]) {
    await time(`a page of ${JSON.stringify(query)}`, () => store.page({ ...query, limit: 50 }), 10);
  }
  for (const query of [{ after: "50000" }, { workflow: "asking" }, { workflow: "other" }]) {
    const page = () => store.questions({ ...query, limit: 50 });
    await time(`a page of questions, ${JSON.stringify(query)}`, page, 10);
  }
  await time("the total cost", () => store.totals());
}

async function answers(store) {
  const { runId } = await run(asking, { items: numbers(2000) }, { store });
  const pages = new Database(join(store.directory, "journal.db")).prepare(
    "SELECT page_count * page_size AS bytes FROM pragma_page_count, pragma_page_size",
  );
  const count = Number(process.env.ANSWERS ?? 300);
  const before = pages.get().bytes;
  let next = 0;
  const answer = () => resume(runId, { store, answers: { [`m[${(next++ * 7) % 2000}]/q`]: true } });
  await time("an answer to one of 2,000 questions", answer, count);
  console.log(`each added ${((pages.get().bytes - before) / count / 1000).toFixed(1)} KB`);
}

const headerOf = (runId, more) => ({ runId, startedAt: 0, definition: asking.definition, ...more });

async function files(store) {
  const bytes = randomBytes(50e6);
  let hash;
  await time("storing 50 MB", async () => {
    hash = await store.putFile(bytes);
  });
  const runIds = numbers(100).map(String);
  for (const runId of runIds) store.create(headerOf(runId, { files: [hash] })).close();
  await time("reading it", () => store.readFile(hash));
  for (const gone of [[], runIds.slice(1), ["0"]]) {
    store.remove(gone);
    console.log(`${store.count()} runs hold it: ${megabytesIn(store.directory).toFixed(1)} MB`);
  }
}

async function prune(store) {
  const runIds = numbers(PRUNED_MB / 4).map(String);
  for (const runId of runIds) {
    const values = numbers(40).map(() => randomBytes(50_000).toString("hex"));
    store
      .create(headerOf(runId), ...values.map((value) => ({ type: "tool.handled", value })))
      .close();
  }
  const live = store.create(headerOf("live"));
  let [pruning, longest] = [true, 0];
  const pruned = time(`pruning ${PRUNED_MB} MB`, () => deleteRuns(store, runIds)).then(() => {
    pruning = false;
  });
  while (pruning) {
    const started = performance.now();
    live.append({ type: "tool.handled", value: 0 });
    await live.flush();
    longest = Math.max(longest, performance.now() - started);
  }
  await pruned;
  live.close();
  console.log(`a live run's slowest commit meanwhile: ${longest.toFixed(0)} ms`);
}

const PARTS = { list, answers, files, prune };
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) {
  const store = openStore(mkdtempSync(join(tmpdir(), "docket-bench-")));
  try {
    await PARTS[name](store);
  } finally {
    store.close();
    rmSync(store.directory, { recursive: true });
  }
}
