// The run service's figures: node bench/service.mjs live|parked|answers|streams [COUNT], after `npm run build`.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { openStore, parse } from "../dist/index.js";
import { openRuns } from "../dist/runs/index.js";

const directory = mkdtempSync(join(tmpdir(), "docket-bench-"));
const range = (count) => Array.from({ length: count }, (_, index) => index);
const workflowOf = (steps) => parse({ version: 1, name: "bench", steps });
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

/** Run it with --expose-gc for the heap's figure. */
async function parked(count = 100_000) {
  const workflow = await workflowOf([{ ...ask, deadline: "30d" }]);
  const heap = () => {
    globalThis.gc?.();
    return process.memoryUsage().heapUsed;
  };
  const heapGrowthMb = await withRuns({}, async (runs) => {
    const before = heap();
    for (let left = count; left > 0; left -= 500) {
      const park = async () => void (await runs.result((await runs.start(workflow)).runId));
      await Promise.all(range(Math.min(left, 500)).map(park));
    }
    return megabytes(heap() - before);
  });
  const opening = performance.now();
  return withRuns({}, async (runs) => ({
    count,
    heapGrowthMb,
    startUpMs: Math.round(performance.now() - opening),
    runsPageMs: await timed(() => runs.list({ status: "waiting", limit: 50 })),
    // The worst case: no run fits, so all are looked at.
    emptyPageMs: await timed(() => runs.list({ status: "escalated", tags: ["none"], limit: 50 })),
    questionsPageMs: await timed(() => runs.questions({ limit: 50 })),
  }));
}

/** One answer after another, for a tenth of the questions and then for all of them. */
function answers(count = 2_000) {
  return withRuns({}, async (runs) => {
    const figures = [];
    for (const questions of [count / 10, count]) {
      const map = { node: "map", label: "each", items: range(questions), body: ask };
      const { runId } = await runs.start(await workflowOf([map]));
      await runs.result(runId);
      const ms = await timed(async () => {
        for (const i of range(questions))
          await runs.answer(runId, { answers: { [`each[${i}]/ok`]: true } });
        const { status } = await runs.result(runId);
        if (status !== "complete") throw new Error(`The run ended as ${status}.`);
      });
      const { events } = await runs.read(runId);
      figures.push({
        questions,
        ms,
        walks: events.filter(({ type }) => type === "run.start").length,
      });
    }
    return figures;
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
    const before = process.cpuUsage();
    const ms = await timed(() => sleep(6_000));
    const { user, system } = process.cpuUsage(before);
    await runs.close();
    await Promise.all(stops);
    return { count, corePercent: Math.round((user + system) / ms / 10) };
  });
}

try {
  const [name = "live", count] = process.argv.slice(2);
  console.log(await { live, parked, answers, streams }[name](count && Number(count)));
} finally {
  rmSync(directory, { recursive: true, force: true });
}
