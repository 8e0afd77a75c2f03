import { describe, expect, it } from "vitest";
import { CallError } from "../../src/index.js";
import { RunTree } from "../../src/runs/tree/tree.js";
import { frame } from "../../src/terminal/frame.js";
import { agentNode, runSteps } from "../support/workflows.js";

async function observe(agent, node = {}) {
  const events = [];
  const onEvent = (event) => events.push(event);
  const result = await runSteps([agentNode("write", { state: {}, ...node })], {
    host: { agent },
    onEvent,
  });
  const deltas = events.filter(({ type }) => type === "call.delta");
  return { result, events, deltas: deltas.map(({ attempt, text }) => [attempt, text]) };
}

describe("an agent's text", () => {
  it("reaches observers by attempt, and not once the attempt is over", async () => {
    const requests = [];
    const { result, events, deltas } = await observe(async (request) => {
      if (requests.push(request) === 1) {
        request.onDelta({ text: "Hal" });
        throw new CallError("provider_unavailable", "Lost.", { retryable: true, retryAfterMs: 0 });
      }
      requests[0].onDelta({ text: "f" });
      request.onDelta({ text: "Whole" });
      return { value: "Whole" };
    });
    expect(deltas).toEqual([
      [1, "Hal"],
      [2, "Whole"],
    ]);
    expect(requests[1].runId).toBe(result.runId);
    const { request } = events.find(({ type }) => type === "call.start").call;
    expect(Object.keys(request).sort()).toEqual(["history", "instructions", "state", "tools"]);
  });

  it("is shown in the terminal while it is written, harmlessly and by its end", async () => {
    const { events } = await observe(async ({ onDelta }) => {
      onDelta({ text: "word ".repeat(100) });
      onDelta({ text: "\u001b[2Jthe\nend" });
      return { value: "Done." };
    });
    const tree = new RunTree();
    const pictures = events.map((event) => {
      tree.add(event);
      return frame(tree, tree.now, { colour: false, width: 60 }, 20);
    });
    const line = pictures[events.findLastIndex(({ type }) => type === "call.delta")].at(-1);
    expect(line).toMatch(/^ +….*word.*the end$/);
    expect(line).not.toContain("\u001b");
    expect(pictures.at(-1).join()).not.toContain("word");
  });
});

it("leaves up to ten uncounted failures out of a call's attempts", async () => {
  let attempts = 0;
  const { result } = await observe(async () => {
    attempts++;
    const options = { retryable: true, retryAfterMs: 0, uncounted: true };
    throw new CallError("rate_limited", "Wait.", options);
  });
  expect([result.error.code, attempts]).toEqual(["rate_limited", 13]);
});

it("adds up cached tokens and their saving, and has neither field without them", async () => {
  const usage = { inputTokens: 9, costUsd: 1, cachedInputTokens: 8, cacheSavingUsd: 0.1 };
  const steps = ["a", "b", "c"].map((label) => agentNode(label, { state: {} }));
  const cached = await runSteps(steps, { host: { agent: async () => ({ value: "Hi.", usage }) } });
  expect(cached.usage).toMatchObject({ cachedInputTokens: 24, cacheSavingUsd: 0.3 });
  const { result } = await observe(async () => ({ value: "Hi." }));
  expect(result.usage).not.toHaveProperty("cachedInputTokens");
});
