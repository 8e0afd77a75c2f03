// The long runs are on a fake clock. bench/rate-limit.mjs has a real clock and a real server.
import { setImmediate } from "node:timers/promises";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { RateLimit } from "../../src/adapters/models/rate-limit.js";
import { CallError } from "../../src/index.js";
import { agentNode, runSteps } from "../support/workflows.js";
import { completion, failing, hostOn } from "./model-server.js";

const [QUOTA, PERIOD_MS, ITEMS] = [40, 3000, 200];
const IDEAL_MS = (ITEMS / QUOTA - 1) * PERIOD_MS;

/** Each gives 0 to accept a request, or else how long it is until one would be. */
const LIMITS = {
  "a fixed window": () => {
    let [end, used] = [0, 0];
    return (now) => {
      if (now >= end) [end, used] = [now + PERIOD_MS, 0];
      return ++used <= QUOTA ? 0 : end - now;
    };
  },
  "a sliding window": () => {
    const accepted = [];
    return (now) => {
      const wait = Math.max(0, (accepted.at(-QUOTA) ?? -PERIOD_MS) + PERIOD_MS - now);
      if (wait === 0) accepted.push(now);
      return wait;
    };
  },
  "a token bucket": () => {
    let [tokens, at] = [QUOTA, 0];
    return (now) => {
      [tokens, at] = [Math.min(QUOTA, tokens + ((now - at) * QUOTA) / PERIOD_MS), now];
      if (tokens < 1) return ((1 - tokens) * PERIOD_MS) / QUOTA;
      tokens--;
      return 0;
    };
  },
};

const HINTS = {
  exact: (ms) => ms,
  "whole seconds": (ms) => Math.ceil(ms / 1000) * 1000,
  "whole period": () => PERIOD_MS,
  no: () => undefined,
};

const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

async function simulate(waitAt, hint, concurrency, times = {}) {
  const { replyMs = 20, firstReplyMs = replyMs, quietMs = 0 } = times;
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  vi.spyOn(Math, "random").mockReturnValue(0.5);
  onTestFinished(() => {
    vi.useRealTimers();
    vi.restoreAllMocks();
  });
  const limit = new RateLimit();
  const refusedAt = [];
  async function request() {
    await sleep(2);
    const wait = waitAt(performance.now());
    const ms = performance.now() < 10 ? firstReplyMs : replyMs;
    if (wait === 0) return sleep(ms).then(() => ({ value: "Done." }));
    refusedAt.push(performance.now());
    throw new CallError("rate_limited", "Slow down.", {
      retryable: true,
      retryAfterMs: hint(wait),
    });
  }
  const host = { agent: ({ signal }) => limit.run(signal, request) };
  const map = { node: "map", label: "all", items: "{items}", concurrency, body: agentNode("one") };
  if (quietMs) {
    host.agent({ signal: new AbortController().signal });
    await vi.advanceTimersByTimeAsync(quietMs);
  }
  let tookMs;
  const running = runSteps([map], { host, input: { items: Array(ITEMS).fill(0) } }).finally(() => {
    tookMs = performance.now() - quietMs;
  });
  while (tookMs === undefined) {
    await setImmediate();
    vi.advanceTimersToNextTimer();
  }
  const result = await running;
  return { result, tookMs, later: refusedAt.filter((at) => at > refusedAt[0] + 100).length };
}

describe.each(Object.keys(LIMITS))("200 items against %s of 40 in 3 s", (kind) => {
  it.each([
    ["exact", 8],
    ["whole seconds", 200],
    ["whole period", 2],
    ["no", 8],
  ])("with %s hints and %i at once, end in 1.3 times the ideal time", async (hint, concurrency) => {
    const { result, tookMs, later } = await simulate(LIMITS[kind](), HINTS[hint], concurrency);
    expect(result.status).toBe("complete");
    expect(tookMs).toBeLessThan(1.3 * IDEAL_MS);
    expect(later).toBeLessThan(6);
  });

  it.each([
    ["whole seconds", 8, { quietMs: 30_000 }],
    ["no", 8, { quietMs: 30_000 }],
    ["no", 8, { replyMs: 200 }],
  ])("with %s hints, %i at once and %j, end in that time too", async (hint, concurrency, times) => {
    const { result, tookMs } = await simulate(LIMITS[kind](), HINTS[hint], concurrency, times);
    expect(result.status).toBe("complete");
    expect(tookMs).toBeLessThan(1.3 * IDEAL_MS);
  });
});

it("a few calls between two pauses do not set the pace of the rest", async () => {
  const times = { replyMs: 100, firstReplyMs: 700 };
  const { result, tookMs } = await simulate(LIMITS["a sliding window"](), HINTS.no, 8, times);
  expect(result.status).toBe("complete");
  expect(tookMs).toBeLessThan(1.6 * IDEAL_MS);
});

it("a provider that refuses everything fails the run soon, after few requests", async () => {
  const { result, tookMs, later } = await simulate(() => 1000, HINTS.no, 200);
  expect(result.error.code).toBe("rate_limited");
  expect(tookMs).toBeLessThan(10_000);
  expect(later).toBeLessThan(5);
});

it("a provider that stops serving is waited for, but not for ever", async () => {
  const { result, tookMs } = await simulate((now) => (now < 50 ? 0 : 1000), HINTS.exact, 8);
  expect(result.error.code).toBe("rate_limited");
  expect(tookMs).toBeLessThan(90_000);
});

it("one stray refusal does not slow the rest of a run for long", async () => {
  let count = 0;
  const { tookMs } = await simulate(() => (++count === 12 ? 1000 : 0), HINTS.exact, 8);
  expect(tookMs).toBeLessThan(10_000);
});

it("a refusal holds back the other calls to that provider, and none to another", async () => {
  const { agent, requests } = await hostOn("vllm/a", [
    failing(429, {}, { "retry-after": "100" }),
    completion("Hi."),
  ]);
  await expect(agent()).rejects.toMatchObject({ code: "rate_limited" });
  const controller = new AbortController();
  const held = agent({ model: "vllm/b", signal: controller.signal });
  await agent({ model: "ollama/c" });
  controller.abort("cancelled");
  await expect(held).rejects.toBe("cancelled");
  expect(requests.map(({ body }) => body.model)).toEqual(["a", "c"]);
});
