import { afterEach, expect, test, vi } from "vitest";
import { CallError, parse, run } from "../../src/index.js";
import { agentNode, document, runSteps } from "../support/workflows.js";

const yesNo = { type: "object", properties: { ok: { type: "boolean", description: "Is it?" } } };
const judgeNode = (fields = {}) => ({
  node: "judge",
  label: "check",
  state: {},
  out: yesNo,
  ...fields,
});

afterEach(() => vi.unstubAllEnvs());

test("a run is refused before any call if a branch needs what the host lacks", async () => {
  const agent = vi.fn();
  const later = (node) => [
    agentNode("first"),
    { node: "group", label: "rare", when: "rare == true", body: node },
  ];
  const options = { host: { agent, tools: { search: { run() {} } } }, input: { rare: false } };
  await expect(runSteps(later(judgeNode()), options)).rejects.toMatchObject({
    code: "missing_adapter",
  });
  await expect(
    runSteps(later(agentNode("second", { tools: ["serach"] })), options),
  ).rejects.toThrow(/"second" needs the tool "serach".*Did you mean "search"/);
  expect(agent).not.toHaveBeenCalled();
});

test.each([
  [{ n: "3" }, '"n" must be a number, but is text'],
  [{ n: Number.NaN }, '"n" is NaN'],
  [{ n: 1, a$answers: 1 }, "belong to the engine"],
  [[], "must be an object"],
])("the input %j is refused", async (input, message) => {
  const workflow = await parse(
    document([], { input: { type: "object", properties: { n: { type: "number" } } } }),
  );
  await expect(run(workflow, input)).rejects.toThrow(message);
});

test("the caller's input is not changed by defaults", async () => {
  const input = {};
  const rest = { input: { type: "object", properties: { n: { default: 1 } } } };
  expect((await runSteps([], { input, rest })).output).toEqual({ n: 1 });
  expect(input).toEqual({});
});

test("neither an adapter, an observer nor a caller can change the state or a later run", async () => {
  const kept = { list: [1] };
  const steps = [
    agentNode("first", { state: ["data"], out: { type: "object" } }),
    agentNode("second", { state: ["data"], out: { type: "object" } }),
  ];
  const workflow = await parse(document(steps));
  const host = {
    async agent({ label, state, out }) {
      state.data.push("adapter");
      out.type = "string";
      if (label === "second") kept.list.push("late");
      return { value: label === "first" ? kept : {} };
    },
  };
  function onEvent(event) {
    event.patch?.[0].value.list?.push("observer");
    throw new Error("observer");
  }
  const result = await run(workflow, { data: [] }, { host, onEvent });
  expect(result.output).toEqual({ data: [], first: { list: [1] }, second: {} });
});

test.each([
  [undefined],
  ["text"],
  [{}],
  [{ value: () => 1 }],
  [{ toolCalls: [] }],
  [{ toolCalls: [{}] }],
  [{ value: "a", toolCalls: [{ name: "x" }] }],
  [{ value: "a", usage: { inputTokens: -1 } }],
])("an agent's reply %j is malformed", async (reply) => {
  const { error } = await runSteps(agentNode("a"), { host: { agent: async () => reply } });
  expect(error).toMatchObject({ code: "invalid_reply", address: "a" });
});

test("a timeout aborts the attempt, and a retry makes another at the same address", async () => {
  const requests = [];
  const judge = (request) =>
    requests.push(request) === 1 ? new Promise(() => {}) : { value: { ok: true } };
  const { output, usage } = await runSteps(judgeNode({ timeout: "20ms", retry: { attempts: 2 } }), {
    host: { judge },
  });
  expect(output).toEqual({ check: { ok: true } });
  expect(requests.map(({ address, signal }) => [address, signal.aborted])).toEqual([
    ["check", true],
    ["check", false],
  ]);
  expect(usage.judgeRequests).toBe(1);
});

test.each([
  ["an error", () => Promise.reject(new Error("Aborted"))],
  ["no reply", () => undefined],
])("an attempt that gives %s after its timeout is retried only once", async (_, giveUp) => {
  let attempts = 0;
  const judge = ({ signal }) =>
    ++attempts === 1
      ? new Promise((resolve) => signal.addEventListener("abort", () => resolve(giveUp())))
      : new Promise((resolve) => setTimeout(resolve, 5, { value: { ok: true } }));
  const node = judgeNode({ timeout: "20ms", retry: { attempts: 2 } });
  expect((await runSteps(node, { host: { judge } })).output).toEqual({ check: { ok: true } });
  expect(attempts).toBe(2);
});

test.each([
  ["a plain error", new Error("x"), undefined, 1],
  ["a plain error with retry", new Error("x"), { attempts: 4, backoff: "1ms" }, 4],
  [
    "a passing fault",
    new CallError("rate_limited", "x", { retryable: true, retryAfterMs: 1 }),
    undefined,
    3,
  ],
  ["a final error", new CallError("refusal", "x", { retryable: false }), { attempts: 4 }, 1],
])("%s is tried the right number of times", async (_, error, retry, attempts) => {
  const judge = vi.fn(() => Promise.reject(error));
  const result = await runSteps(judgeNode({ retry }), { host: { judge } });
  expect(result.error.code).toBe(error.code ?? "adapter_error");
  expect(judge).toHaveBeenCalledTimes(attempts);
});

test("usage adds up, and has no cost once a reply has no price", async () => {
  const priced = { inputTokens: 10, outputTokens: 2, costUsd: 0.1 };
  const host = {
    agent: async ({ label }) => ({ value: "", usage: label === "free" ? undefined : priced }),
  };
  const steps = [agentNode("a"), agentNode("b"), agentNode("c")];
  expect((await runSteps(steps, { host })).usage).toMatchObject({
    inputTokens: 30,
    outputTokens: 6,
    costUsd: 0.3,
  });
  expect((await runSteps([...steps, agentNode("free")], { host })).usage.costUsd).toBeNull();
});

test("the run's override comes before the node's model", async () => {
  const agent = async ({ model }) => ({ value: model ?? "default" });
  const steps = [agentNode("a", { model: "own" }), agentNode("b")];
  expect((await runSteps(steps, { host: { agent } })).output).toEqual({ a: "own", b: "default" });
  expect((await runSteps(steps, { host: { agent }, models: { agent: "big" } })).output).toEqual({
    a: "big",
    b: "big",
  });
});

test("a key that a service echoes is kept out of the error", async () => {
  vi.stubEnv("SOME_API_KEY", "sk-0123456789");
  const agent = () => Promise.reject(new Error("bad key sk-0123456789"));
  const result = await runSteps(agentNode("a"), { host: { agent } });
  expect(result.error.message).toBe("bad key ${SOME_API_KEY}");
  expect(JSON.stringify(result)).not.toContain("sk-0123456789");
});

test("bad arguments and a huge result go back to the model in a form that it can use", async () => {
  const fetch = vi.fn(() => "x".repeat(5_000_000));
  const parameters = { type: "object", required: ["url"], properties: { url: { type: "string" } } };
  const toolCalls = [
    { id: "a", name: "fetch", args: { url: 1 } },
    { id: "b", name: "fetch", args: { url: "u" } },
  ];
  let results;
  async function agent({ history }) {
    results = history[0]?.results;
    return results ? { value: "done" } : { toolCalls };
  }
  await runSteps(agentNode("a", { tools: ["fetch"] }), {
    host: { agent, tools: { fetch: { parameters, run: fetch } } },
  });
  expect(fetch).toHaveBeenCalledOnce();
  expect(results[0].error).toContain('"url" must be text');
  expect(results[1].value).toMatch(/^x{100000}\n\[Truncated.*5000000/);
});

test("events tell what happened, with each node's change of state as a patch", async () => {
  const steps = [
    { node: "code", label: "edit", code: "s => ({ order: { ...s.order, paid: true }, 'a/b': 1 })" },
    { node: "code", label: "never", when: "!order.paid", code: "s => 1" },
    judgeNode(),
  ];
  const host = { judge: async () => ({ value: { ok: true } }) };
  const { events } = await runSteps(steps, { host, input: { order: { paid: false, id: 1 } } });
  expect(events.map(({ type, address }) => `${type} ${address}`.trim())).toEqual([
    "run.start",
    "node.start edit",
    "node.end edit",
    "node.skip never",
    "node.start check",
    "call.start check",
    "call.end check",
    "node.end check",
    "run.end",
  ]);
  expect(events[2].patch).toEqual([
    { op: "replace", path: "/order/paid", value: true },
    { op: "add", path: "/a~1b", value: 1 },
  ]);
});

test("__proto__ is an ordinary key in inputs, replies and writes", async () => {
  const odd = () => JSON.parse('{ "__proto__": { "polluted": true } }');
  const steps = [
    agentNode("a", { state: ["__proto__"], out: { type: "object" } }),
    { node: "code", label: "c", code: "s => s.a" },
  ];
  const { output } = await runSteps(steps, {
    input: odd(),
    host: { agent: async ({ state }) => ({ value: state }) },
  });
  expect(JSON.stringify(output)).toBe(
    '{"__proto__":{"polluted":true},"a":{"__proto__":{"polluted":true}}}',
  );
  expect({}.polluted).toBeUndefined();
});

test("a judge that fails does not leave the answers of an earlier round", async () => {
  const judge = vi.fn().mockResolvedValueOnce({ value: { ok: true } });
  const body = judgeNode({ failedAs: "error" });
  const loop = { node: "loop", label: "l", maxIters: 2, until: "error != null", body };
  const { state } = await runSteps(loop, { host: { judge } });
  expect(state).toMatchObject({ check: null, check$answers: null });
});

test.each([
  [false, 1],
  [true, 3],
])(
  "under an agent's retry, a failing tool with repeatable %s runs %i times",
  async (repeatable, times) => {
    const pay = { repeatable, run: vi.fn().mockRejectedValue(new Error("Declined.")) };
    const agent = ({ history: [turn] }) =>
      turn ? { value: turn.results[0].error } : { toolCalls: [{ id: "1", name: "pay", args: {} }] };
    const node = agentNode("a", { tools: ["pay"], retry: { attempts: 3 } });
    expect((await runSteps(node, { host: { agent, tools: { pay } } })).state.a).toBe("Declined.");
    expect(pay.run).toHaveBeenCalledTimes(times);
  },
);

test("a workflow that was not awaited, or an override that would not apply, is refused", async () => {
  const loading = parse(document([]));
  await expect(run(loading)).rejects.toThrow("await parse");
  for (const models of ["large", { agents: "large" }]) {
    await expect(run(await loading, {}, { models })).rejects.toThrow('"models" must name');
  }
});

test("an adapter may replace the signal of its own request", async () => {
  async function agent(request) {
    request.signal = AbortSignal.abort();
    return { value: `${{ ...request }.signal.aborted}` };
  }
  expect((await runSteps(agentNode("a"), { host: { agent } })).output).toEqual({ a: "true" });
});
