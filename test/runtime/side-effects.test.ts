import { setTimeout } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { agentNode } from "../support/workflows.js";
import { askNode, journaled, mapNode, toolNode } from "./journaled.js";

const never = () => new Promise(() => {});
const parallel = (branches, fields = {}) => ({ node: "parallel", label: "p", branches, ...fields });
const addresses = ({ questions = [] }) => questions.map(({ address }) => address);
const refuse = (message) => ({ run: () => Promise.reject(new Error(message)) });

/** Stores the run again as `runId`, with only the events before the first that passes the test. */
function killBefore(store, runId, isLost) {
  const { events, ...header } = store.read("r");
  store.create({ ...header, runId }, ...events.slice(0, events.findIndex(isLost))).close();
}

describe("a tool that failed", () => {
  test("does not run again for each answer, and its error is shown in the end", async () => {
    const { run, resume, calls } = journaled({ tools: { pay: refuse("Declined.") } });
    const labels = ["a", "b", "c", "d", "e"];
    let result = await run(parallel([labels.map((label) => askNode(label)), toolNode("t")]));
    for (const label of labels) result = await resume({ answers: { [label]: true } });
    expect(result).toMatchObject({
      error: { address: "t", message: "Declined." },
      usage: { toolCalls: 1 },
    });
    expect(calls).toEqual(["t"]);
    await resume();
    expect(calls).toEqual(["t", "t"]);
  });

  test("does not run again after a crash, but does on order", async () => {
    const { run, resume, calls, store } = journaled({ tools: { pay: refuse("Declined.") } });
    await run(parallel([askNode("q"), toolNode("t")]));
    killBefore(store, "killed", ({ type }) => type === "run.end");
    await resume({}, "killed");
    expect(calls).toEqual(["t"]);
    await resume({ retry: ["t"] }, "killed");
    expect(calls).toEqual(["t", "t"]);
  });

  test("runs again in other items only if they had the error that was shown", async () => {
    const pay = { run: ({ why }) => setTimeout(5).then(() => Promise.reject(new Error(why))) };
    const { run, resume, calls } = journaled({ tools: { pay } });
    const body = toolNode("t", { args: { why: "{item}" } });
    await run(mapNode("m", ["Down.", "Down.", "Declined."], body));
    await resume();
    expect(calls.slice(3)).toEqual(["m[0]/t", "m[1]/t"]);
  });
});

describe("an unknown outcome in a branch that a failure cancelled", () => {
  const check = toolNode("check", { tool: "check" });
  const charge = toolNode("charge", { timeout: "15ms" });

  /** Each call of `check` fails once one more call of `pay` has begun. */
  function setUp(run = never, agent = undefined) {
    let unchecked = 0;
    const pay = () => ++unchecked && run();
    async function fail() {
      while (unchecked === 0) await setTimeout(1);
      unchecked--;
      throw new Error("No.");
    }
    return journaled({
      agent,
      tools: { check: { repeatable: true, run: fail }, pay: { run: pay } },
    });
  }

  const loop = {
    node: "loop",
    label: "l",
    maxIters: 2,
    until: "problem == null",
    onExhausted: "continue",
    body: parallel([check, charge], { failedAs: "problem" }),
  };

  test("holds the failure off until a person settles it", async () => {
    const { run, resume, calls } = setUp();
    expect(await run(loop)).toMatchObject({
      status: "waiting",
      questions: [{ address: "l[0]/charge", tool: "pay" }],
    });
    expect(addresses(await resume())).toEqual(["l[0]/charge"]);
    expect(addresses(await resume({ answers: { "l[0]/charge": 1 } }))).toEqual(["l[1]/charge"]);
    expect(calls.filter((address) => address.endsWith("charge"))).toHaveLength(2);
  });

  test("is retried on order, although the replay no longer comes to it", async () => {
    let attempts = 0;
    const { run, resume } = setUp(() => (attempts++ === 0 ? never() : "paid"));
    const before = ["x", "y", "z"].map((label) => agentNode(label));
    await run(parallel([check, [...before, charge]], { failedAs: "problem" }));
    expect((await resume({ retry: ["charge"] })).status).toBe("complete");
    expect(attempts).toBe(2);
  });

  test("is asked about after a crash, in an agent in a map", async () => {
    const { run, resume, store } = setUp(
      () => setTimeout(100),
      ({ history }) =>
        history.length > 0 ? { value: "" } : { toolCalls: [{ name: "pay", args: {} }] },
    );
    const body = [{ ...check, when: "item == 0" }, agentNode("a", { tools: ["pay"] })];
    await run(mapNode("m", [0, 1], body, { failedAs: "problem" }));
    const address = "m[1]/a/$turn[0]/$tool[0]";
    killBefore(store, "killed", (event) => event.type === "call.end" && event.address === address);
    expect(addresses(await resume({}, "killed"))).toEqual([address]);
    expect((await resume({ answers: { [address]: 1 } }, "killed")).status).toBe("complete");
  });

  test("is listed beside a question that holds the failure off", async () => {
    const result = await setUp().run(parallel([askNode("q"), check, charge]));
    expect(addresses(result)).toEqual(["q", "charge"]);
  });
});

test("a run that is cancelled or out of budget lists its unknown outcomes", async () => {
  const controller = new AbortController();
  const pay = (_, { signal }) => {
    controller.abort();
    signal.throwIfAborted();
  };
  const cancelled = await journaled({ tools: { pay: { run: pay } } }).run(toolNode("t"), {
    signal: controller.signal,
  });
  expect(cancelled).toMatchObject({ status: "cancelled", questions: [{ address: "t" }] });

  const steps = parallel([[agentNode("a"), agentNode("b")], toolNode("t", { timeout: "10ms" })]);
  const failed = await journaled({ tools: { pay: { run: never } } }).run(steps, {
    budget: { agentTurns: 1 },
  });
  expect(failed).toMatchObject({
    error: { code: "budget_exhausted" },
    questions: [{ address: "t" }],
  });
});

describe("a replay that misses a recorded side effect", () => {
  async function resumeAs(change) {
    const { run, resume, store, calls } = journaled({ tools: { pay: { run: () => 1 } } });
    const steps = [toolNode("ship", { when: "ok" }), toolNode("refund", { when: "ok == false" })];
    await run([...steps, askNode("q")], { input: { ok: false } });
    const { events, ...header } = store.read("r");
    store.create({ ...header, runId: "other", ...change(header) }, ...events).close();
    const results = [await resume({ answers: { q: true } }, "other"), await resume({}, "other")];
    return { results, calls };
  }

  test.each([
    ["takes another branch", () => ({ input: { ok: true } })],
    [
      "lacks the node",
      ({ definition }) => ({ definition: { ...definition, steps: definition.steps.slice(2) } }),
    ],
  ])("fails, with no new side effect, if it %s", async (_, change) => {
    const { results, calls } = await resumeAs(change);
    for (const { error, output } of results) {
      expect(error).toMatchObject({ code: "replay_mismatch", message: /"pay" at refund/ });
      expect(output).toBeUndefined();
    }
    expect(calls).toEqual(["refund"]);
  });
});

test("a retry that is cancelled before it begins leaves the outcome unknown", async () => {
  const { run, resume, calls } = journaled({ tools: { pay: { run: never } } });
  await run(toolNode("t", { timeout: "5ms" }));
  const controller = new AbortController();
  const onEvent = ({ type }) => type === "call.start" && controller.abort();
  const cancelled = await resume({ retry: ["t"], signal: controller.signal, onEvent });
  expect([cancelled.status, ...addresses(cancelled)]).toEqual(["cancelled", "t"]);
  expect(addresses(await resume())).toEqual(["t"]);
  expect(calls).toEqual(["t"]);
});

test("a tool whose backoff a sibling cut short does not start afresh at each answer", async () => {
  let failed = false;
  async function check() {
    while (!failed) await setTimeout(1);
    await setTimeout(50);
    throw new Error("No.");
  }
  function pay() {
    failed = true;
    throw new Error("Busy.");
  }
  const tools = { pay: { run: pay }, check: { repeatable: true, run: check } };
  const { run, resume, calls } = journaled({ tools });
  const retried = toolNode("t", { retry: { attempts: 2, backoff: "1h" } });
  await run(parallel([[askNode("a"), askNode("b")], toolNode("c", { tool: "check" }), retried]));
  for (const label of ["a", "b"]) await resume({ answers: { [label]: true } });
  expect(calls.filter((address) => address === "t")).toEqual(["t"]);
});
