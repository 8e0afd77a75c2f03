// The run service's figures, after `npm run build`:
//   node bench/service.mjs live|answers|streams [COUNT]
//   node --expose-gc bench/service.mjs parked [COUNT [FOLDER]]
// A FOLDER keeps the parked runs, so that they are stored only once.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { openStore, parse } from "../dist/index.js";
import { openRuns } from "../dist/runs/index.js";

const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const [mode = "live", size, kept] = process.argv.slice(2);
const scratch = mkdtempSync(join(tmpdir(), "docket-bench-"));
const directory = resolve(kept ?? join(scratch, "store"));
const range = (count) => Array.from({ length: count }, (_, index) => index);
const documentOf = (steps) => ({ version: 1, name: "bench", steps });
const workflowOf = (steps) => parse(documentOf(steps));
const ask = { node: "ask", label: "ok", question: "Go on?", out: { type: "boolean" } };
const megabytes = (bytes) => Math.round(bytes / 1e6);

async function withRuns(host, work) {
  const store = openStore(directory);
  const runs = await openRuns({ store, host });
  try {
    return await work(runs);
  } finally {
    await runs.close();
    store.close();
  }
}

async function timed(work) {
  const start = performance.now();
  await work();
  return Math.round(performance.now() - start);
}

/** Each run makes ten calls of 50 ms. No first call returns before all runs are live. */
async function live(count = 2_000) {
  let release;
  const allLive = new Promise((resolve) => {
    release = resolve;
  });
  const work = { repeatable: true, run: () => allLive.then(() => sleep(50 + Math.random(), null)) };
  const workflow = await workflowOf(
    range(10).map((i) => ({ node: "tool", label: `step${i}`, tool: "work" })),
  );
  return withRuns({ tools: { work } }, async (runs) => {
    const delay = monitorEventLoopDelay({ resolution: 1 });
    delay.enable();
    const ms = await timed(async () => {
      const started = await Promise.all(range(count).map(() => runs.start(workflow)));
      release();
      for (const { runId } of started) {
        const { status } = await runs.result(runId);
        if (status !== "complete") throw new Error(`A run ended as ${status}.`);
      }
    });
    const [delayP99Ms, delayMaxMs] = [delay.percentile(99), delay.max].map((ns) =>
      Math.round(ns / 1e6),
    );
    return {
      count,
      ms,
      delayP99Ms,
      delayMaxMs,
      peakMb: megabytes(process.resourceUsage().maxRSS * 1024),
    };
  });
}

function cpuMs() {
  const { user, system } = process.cpuUsage();
  return Math.round((user + system) / 1000);
}

function heapBytes() {
  globalThis.gc();
  return process.memoryUsage().heapUsed;
}

/** Stores the waiting runs that are missing, and gives how the heap grew after the first 500. */
async function park(workflow, count) {
  const store = openStore(directory);
  const missing = count - store.count();
  store.close();
  if (missing <= 0) return {};
  return withRuns({}, async (runs) => {
    const one = async () => void (await runs.result((await runs.start(workflow)).runId));
    let before;
    for (let left = missing; left > 0; left -= 500) {
      await Promise.all(range(Math.min(left, 500)).map(one));
      before ??= heapBytes();
    }
    return { heapGrowthKb: Math.round((heapBytes() - before) / 1000) };
  });
}

/** Start-up is from launching `docket serve` to its first reply, and each page is asked for over HTTP. */
async function parked(count = 100_000) {
  const steps = [{ ...ask, deadline: "3650d" }];
  const memory = await park(await workflowOf(steps), count);
  writeFileSync(join(scratch, "bench.json"), JSON.stringify(documentOf(steps)));
  const launched = performance.now();
  const server = spawn(process.execPath, [MAIN, "serve", "bench.json"], {
    cwd: scratch,
    env: { ...process.env, DOCKET_HOME: directory },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(server, "exit");
  try {
    const [url] = await Promise.race([once(server.stdout, "data"), exited]);
    const get = async (path) => {
      const response = await fetch(new URL(path, String(url)));
      if (!response.ok) throw new Error(await response.text());
      await response.json();
    };
    await get("healthz");
    return {
      count,
      ...memory,
      startUpMs: Math.round(performance.now() - launched),
      runsPageMs: await timed(() => get("v1/runs?status=waiting")),
      // The worst case: no run fits, so all are looked at.
      emptyPageMs: await timed(() => get("v1/runs?status=waiting&tags=none")),
      questionsPageMs: await timed(() => get("v1/questions")),
    };
  } finally {
    server.kill();
    await exited;
  }
}

/** One answer after another, for a tenth of the questions and then for all. The first round only warms up. */
function answers(count = 2_000) {
  return withRuns({}, async (runs) => {
    const figures = [];
    for (const questions of [count / 10, count / 10, count]) {
      const map = { node: "map", label: "each", items: range(questions), body: ask };
      const { runId } = await runs.start(await workflowOf([map]));
      await runs.result(runId);
      const cpuBefore = cpuMs();
      const ms = await timed(async () => {
        for (const i of range(questions))
          await runs.answer(runId, { answers: { [`each[${i}]/ok`]: true } });
        const { status } = await runs.result(runId);
        if (status !== "complete") throw new Error(`The run ended as ${status}.`);
      });
      const spent = { ms, cpuMs: cpuMs() - cpuBefore };
      const { events } = await runs.read(runId);
      const walks = events.filter(({ type }) => type === "run.start").length;
      figures.push({ questions, ...spent, walks });
    }
    return figures.slice(1);
  });
}

/** The share of one core that it takes to follow runs in which nothing happens. */
async function streams(count = 1_000) {
  const workflow = await workflowOf([ask]);
  return withRuns({}, async (runs) => {
    const stops = [];
    for (const _ of range(count)) {
      const { runId } = await runs.start(workflow);
      await runs.result(runId);
      stops.push(runs.follow(runId, { after: 1_000 })[Symbol.asyncIterator]().next());
    }
    const cpuBefore = cpuMs();
    const ms = await timed(() => sleep(6_000));
    const corePercent = Math.round((100 * (cpuMs() - cpuBefore)) / ms);
    await runs.close();
    await Promise.all(stops);
    return { count, corePercent };
  });
}

try {
  console.log(await { live, parked, answers, streams }[mode](size && Number(size)));
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
