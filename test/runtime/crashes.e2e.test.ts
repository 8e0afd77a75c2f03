// Stops generated workflows after every event, which covers every write that the journal can make.
import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { agentNode } from "../support/workflows.js";
import { askNode, journaled, mapNode, toolNode } from "./journaled.js";

const YES_NO = { type: "object", properties: { ok: { type: "boolean", description: "Fine?" } } };

const KINDS = {
  agent: (label) => agentNode(label, { tools: ["look", "pay"] }),
  judge: (label) => ({ node: "judge", label, state: {}, out: YES_NO }),
  look: (label) => toolNode(label, { tool: "look" }),
  pay: (label) => toolNode(label),
  caught: (label) => toolNode(label, { tool: "broken", failedAs: `${label}_error` }),
  ask: (label) => askNode(label),
  code: (label) => ({ node: "code", label, as: label, code: "(s) => Object.keys(s).join()" }),
  reviewed: (label) =>
    agentNode(label, {
      verify: { checks: [{ assert: `${label}.includes("turn[1]")`, feedback: "Again." }] },
    }),
  escalate: (label) => ({ node: "escalate", label, reason: "Stop.", when: "go" }),
  map: (label, body) => mapNode(label, [1, 2], body(), { result: "{$}" }),
  parallel: (label, body) => ({ node: "parallel", label, branches: [body(), body()] }),
  loop: (label, body) => ({
    node: "loop",
    label,
    body: body(),
    indexAs: `${label}_round`,
    until: `${label}_round == 1`,
    maxIters: 2,
  }),
  verify: (label, body) => ({
    node: "verify",
    label,
    body: body(),
    feedbackAs: `${label}_feedback`,
    checks: [{ assert: `${label}_feedback != null`, feedback: "Again." }],
  }),
  child: (label, body) => ({
    node: "workflow",
    label,
    input: { go: "{go}" },
    workflow: { version: 1, name: label, steps: body() },
  }),
};
const BLOCKS = ["map", "parallel", "loop", "verify", "child"];
const LEAVES = Object.keys(KINDS).filter((kind) => !BLOCKS.includes(kind));

const blockOf = (depth) =>
  fc.array(
    fc.record({
      kind: fc.constantFrom(
        ...LEAVES.slice(0, depth === 2 ? 2 : undefined),
        ...(depth > 0 ? BLOCKS : []),
      ),
      body: depth > 0 ? blockOf(depth - 1) : fc.constant([]),
    }),
    { minLength: 1, maxLength: 2 },
  );

function stepsOf(shape) {
  let count = 0;
  const build = (block) =>
    block.map(({ kind, body }) => KINDS[kind](`${kind}${count++}`, () => build(body)));
  return build(shape);
}

const usage = { inputTokens: 3, outputTokens: 2, costUsd: 0.01 };

function setUp() {
  const where = (_, { address }) => address;
  const test = journaled({
    async agent({ address, tools, history }) {
      if (address.length % 2) await setImmediate();
      if (tools.length === 0 || history.length > 0) return { value: address, usage };
      return { toolCalls: tools.map(({ name }) => ({ id: name, name, args: {} })), usage };
    },
    async judge({ address }) {
      test.calls.push(address);
      return { value: { ok: address.length % 2 === 0 }, usage };
    },
    tools: {
      look: { repeatable: true, run: where },
      pay: { run: where },
      broken: { run: () => Promise.reject(new Error("Broken.")) },
    },
  });
  return test;
}

/** Answers one question at a time, the last first. A tool's unknown outcome is always retried. */
async function finish({ resume }, first, retried = []) {
  let result = first;
  while (result.status === "waiting") {
    const { address, tool } = result.questions.at(-1);
    if (tool) retried.push(address);
    const decision = tool ? { retry: [address] } : { answers: { [address]: true } };
    result = await resume(decision, result.runId);
  }
  return result;
}

test("a run that stops after any event resumes to the result of one that never stopped", async () => {
  let stops = 0;
  const property = fc.asyncProperty(blockOf(2), fc.boolean(), async (shape, go) => {
    const setup = setUp();
    const { store, calls } = setup;
    const expected = await finish(setup, await setup.run(stepsOf(shape), { input: { go } }));
    expect(expected.error).toBeUndefined();
    const { events, ...header } = store.read("r");
    for (let count = 1; count <= events.length; count++, stops++) {
      const runId = `stopped-${count}`;
      const kept = events.slice(0, count);
      store.create({ ...header, runId }, ...kept).close();
      calls.length = 0;
      const retried = [];
      const result = await finish(setup, await setup.resume({}, runId), retried);
      // How far a branch gets before an escalation cancels it is a matter of timing.
      const used = expected.status === "escalated" ? result.usage : expected.usage;
      expect(result).toEqual({ ...expected, runId, usage: used });
      expect(new Set(calls).size).toBe(calls.length);
      const repeats = kept.filter(({ address, type, status, repeatable }) => {
        if (!calls.includes(address)) return false;
        if (type === "call.end") return status === "complete" || status === "failed";
        const cancelled = kept.some((end) => end.address === address && end.status === "cancelled");
        return repeatable === false && !retried.includes(address) && !cancelled;
      });
      expect(repeats).toEqual([]);
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 25, endOnFailure: true });
  expect(stops).toBeGreaterThan(700);
}, 180_000);
