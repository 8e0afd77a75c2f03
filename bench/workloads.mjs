// What is measured. A workload's `shape` names the function that builds it in each engine's file,
// and `example` gives a fresh input with the output that every engine must reach from it.
import { setTimeout } from "node:timers/promises";
import { median } from "./median.mjs";

const increment = async (n) => n + 1;

function chain(steps, { documents = 0, ...options } = {}) {
  return {
    shape: "chain",
    steps,
    documents,
    call: increment,
    // New text each time, because Docket's journal would store a repeated text only once.
    example: () => ({
      input: {
        n: 0,
        documents: Array.from({ length: documents }, (_, id) => ({
          id,
          text: Buffer.from(crypto.getRandomValues(new Uint8Array(240))).toString("hex"),
        })),
      },
      output: { n: steps, documents },
    }),
    ...options,
  };
}

function fanOut(count, options) {
  let runs = 0;
  return {
    shape: "fanOut",
    concurrency: 64,
    call: increment,
    example() {
      // As above, no two runs have the same list.
      const first = runs++ * count;
      const items = Array.from({ length: count }, (_, index) => first + index);
      return { input: { items }, output: items.map((n) => n + 1) };
    },
    ...options,
  };
}

function validation(nodes) {
  return { shape: "validation", nodes, alone: true, example: () => ({ output: [] }) };
}

async function vendorReview({ callMs, ...options } = {}) {
  const { example, setCallTime } = await import("./vendor-review/case.mjs");
  setCallTime(callMs);
  return { shape: "vendorReview", example, ...options };
}

/**
 * The engine gives a function that starts a run with `count` questions, which in turn gives a function
 * that answers one. The first answer wakes the run, and `inARow` more may follow it.
 */
function questions(count, inARow) {
  let onCall;

  /** From giving an answer until the step after its question is called with it. */
  async function timeAnswer(answer, index) {
    const called = new Promise((resolve) => {
      onCall = (n) => n === index + 1 && resolve(performance.now());
    });
    const start = performance.now();
    await answer(index, index + 1);
    return (await called) - start;
  }

  return {
    shape: "questions",
    durable: true,
    items: Array.from({ length: count }, (_, index) => index),
    async call(n) {
      onCall(n);
      return n;
    },
    async measure(startRun) {
      const answer = await startRun();
      const waking = await timeAnswer(answer, 0);
      const times = [];
      for (let index = 1; index <= inARow; index++) times.push(await timeAnswer(answer, index));
      return inARow > 0 ? median(times) : waking;
    },
  };
}

/** Each is a function, so that a process builds only the workload that it measures. */
export const WORKLOADS = {
  chain: () => chain(1_000),
  "chain-durable": () => chain(1_000, { durable: true }),
  loop: () => chain(1_000, { loop: true }),
  "loop-durable": () => chain(1_000, { loop: true, durable: true }),
  "fan-out": () => fanOut(10_000),
  "fan-out-durable": () => fanOut(10_000, { durable: true }),
  "slow-calls": () =>
    fanOut(1_000, { durable: true, concurrency: 100, call: (n) => setTimeout(50, n + 1) }),
  "large-state": () => chain(200, { durable: true, documents: 2_000 }),
  "vendor-review": () => vendorReview({ times: 1_000 }),
  "vendor-review-at-once": () =>
    vendorReview({ times: 1_000, atOnce: true, durable: true, callMs: 50 }),
  answer: () => questions(2_000, 5),
  "answer-later": () => questions(2_000, 0),
  start: () => chain(1, { fromLaunch: true }),

  // Docket alone, with code in the sandbox for steps instead of calls to the host.
  "chain-code": () => chain(1_000, { code: true, alone: true }),
  "start-code": () => chain(1, { code: true, fromLaunch: true, alone: true }),
  // The same with code that Docket's own evaluator hands over to QuickJS.
  "chain-quickjs": () => chain(1_000, { code: true, quickJs: true, alone: true }),
  "length-quickjs": () =>
    chain(1_000, { code: true, quickJs: true, loop: true, documents: 1_000, alone: true }),
  "start-quickjs": () => chain(1, { code: true, quickJs: true, fromLaunch: true, alone: true }),

  // Docket alone, to show how its costs grow.
  "chain-x10": () => chain(10_000, { alone: true }),
  "chain-durable-x10": () => chain(10_000, { durable: true, alone: true }),
  "fan-out-x10": () => fanOut(100_000, { alone: true }),
  "fan-out-durable-x10": () => fanOut(100_000, { durable: true, alone: true }),
  "validate-100": () => validation(100),
  "validate-1000": () => validation(1_000),
  "validate-10000": () => validation(10_000),
};

/** What `memory.mjs` runs again and again. */
export const REPEATED = {
  memory: () => vendorReview(),
  "memory-durable": () => vendorReview({ durable: true }),
};
