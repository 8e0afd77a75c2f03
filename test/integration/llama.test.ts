// The model knows nothing, but the server's grammars, logprobs, limits and counts are real.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { openHost } from "../../src/adapters/index.js";
import { agentNode, runSteps } from "../support/workflows.js";
import { startLlamaServer } from "./llama-server.js";

let server;
beforeAll(async () => {
  server = await startLlamaServer();
});
afterAll(() => server?.stop());

async function runOnLlama(steps, { provider = {}, env = {}, ...options } = {}) {
  const config = {
    models: { agent: "llama.cpp" },
    providers: { "llama.cpp": { maxOutputTokens: 4000, ...provider } },
  };
  const host = await openHost({ config, env: { ...server.env, ...env } });
  const tools = { now: { repeatable: true, run: () => "noon" } };
  const result = await runSteps(steps, { host: { ...host, tools }, ...options });
  const replies = result.events.flatMap((event) => event.reply ?? []);
  return { ...result, replies };
}

const text = { type: "string", maxLength: 20 };
const out = {
  type: "object",
  required: ["title", "stars", "tags", "outline"],
  properties: {
    title: text,
    stars: { type: "integer", minimum: 1, maximum: 5 },
    tags: { type: "array", minItems: 1, maxItems: 3, items: { enum: ["new", "返金"] } },
    note: text,
    outline: { $ref: "#/$defs/Part" },
  },
  $defs: {
    Part: {
      type: "object",
      properties: { parts: { type: "array", maxItems: 1, items: { $ref: "#/$defs/Part" } } },
    },
  },
};

describe("an agent on llama-server", () => {
  it("gives a value of its schema in one turn, with the server's counts and model", async () => {
    const { error, state, usage, replies } = await runOnLlama([agentNode("review", { out })]);
    expect(error).toBeUndefined();
    expect([1, 2, 3, 4, 5]).toContain(state.review.stars);
    expect(usage.agentTurns).toBe(1);
    expect(usage.inputTokens).toBeGreaterThan(100);
    expect(usage.outputTokens).toBeGreaterThan(20);
    expect(replies[0].model).toBe("tiny");
  });

  it("gives a value that is not an object", async () => {
    const list = { type: "array", minItems: 2, maxItems: 2, items: { type: "boolean" } };
    const { state } = await runOnLlama([agentNode("flags", { out: list })]);
    expect(state.flags).toEqual([expect.any(Boolean), expect.any(Boolean)]);
  });

  it("with tools is held to its schema once it has answered in prose", async () => {
    const { error, state, usage } = await runOnLlama([
      agentNode("review", { out, tools: ["now"] }),
    ]);
    expect(error).toBeUndefined();
    expect(state.review.tags.length).toBeGreaterThan(0);
    expect(usage.agentTurns).toBe(2);
  });

  it.each([
    ["truncated", {}, { provider: { maxOutputTokens: 3 } }],
    ["context_overflow", { instructions: "word ".repeat(10_000) }, {}],
    ["bad_key", {}, { env: { LLAMA_CPP_API_KEY: "wrong-key-0123456789" } }],
  ])("fails with %s, and is not tried again", async (code, fields, options) => {
    const node = agentNode("review", { out, retry: { attempts: 3 }, ...fields });
    const { error, events } = await runOnLlama([node], options);
    expect(error.code).toBe(code);
    expect(events.filter(({ type }) => type === "call.retry")).toEqual([]);
  });
});

describe("a judge on llama-server", () => {
  const judge = (properties) => ({
    node: "judge",
    label: "verdict",
    state: {},
    out: { type: "object", properties },
  });
  const choice = (options) => ({ type: "string", description: "Which?", enum: options });

  it("answers each kind of question from the server's logprobs", async () => {
    const { error, state, replies } = await runOnLlama([
      judge({
        urgent: { type: "boolean", description: "Is it urgent?" },
        grade: choice(["A", "B", "C"]),
        odd: choice(["yes", "1", "__proto__", "返金", "返品"]),
        intent: choice(Array.from({ length: 77 }, (_, at) => `intent_${at}`)),
        anger: { type: "integer", description: "How angry?", criteria: ["calm", "cross", "livid"] },
      }),
    ]);
    expect(error).toBeUndefined();
    expect(replies[0].memo).toEqual({ probabilities: "logprobs" });
    // The weights favour capitals, so these three are among the likeliest tokens.
    const shares = Object.values(state.verdict$answers.answers.grade.probabilities);
    expect(Math.min(...shares)).toBeGreaterThan(0);
    expect(new Set(shares).size).toBeGreaterThan(1);
    expect(state.verdict$answers.min_confidence).toBeLessThan(0.5);
  });

  it("sifts 20 items with three questions each in one request", async () => {
    const { out } = judge({
      keep: { type: "boolean", description: "Keep it?" },
      fresh: { type: "boolean", description: "Is it new?" },
      topic: choice([..."ABCDEFGHIJKL"]),
    });
    const input = { rows: Array.from({ length: 20 }, (_, at) => `row ${at}`) };
    const { error, state, usage } = await runOnLlama(
      [{ node: "sift", label: "screen", items: "{rows}", out }],
      { input },
    );
    expect(error).toBeUndefined();
    expect([state.screen.values.length, usage.judgeRequests]).toEqual([20, 1]);
  });
});
