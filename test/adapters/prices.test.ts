import { calcPrice } from "@pydantic/genai-prices";
import { describe, expect, it } from "vitest";
import { formatUsage } from "../../src/cli/result.js";
import { agentNode, runSteps } from "../support/workflows.js";
import { completion, hostOn, message } from "./model-server.js";

async function usageOf(model, reply, config) {
  const { agent } = await hostOn(model, [reply], config, (url) => ({ LAB: url }));
  return (await agent()).usage;
}

const listed = (providerId, model, usage) => calcPrice(usage, model, { providerId }).total_price;
const plain = { input_tokens: 100, output_tokens: 20 };

describe("a reply's cost", () => {
  it("is the config's, else the server's, else the built-in one", async () => {
    const model = "openrouter/google/gemini-2.5-pro";
    const reporting = completion("Hi.", {}, { cost: 0.5 });
    const prices = { openrouter: { input: 1, output: 5 } };
    expect((await usageOf(model, reporting, { prices })).costUsd).toBe(0.0002);
    expect((await usageOf(model, reporting)).costUsd).toBe(0.5);
    expect((await usageOf(model, completion("Hi."))).costUsd).toBeCloseTo(
      listed("openrouter", "google/gemini-2.5-pro", plain),
      10,
    );
  });

  it("goes by the provider's name or type, and is unknown for a local server or an unlisted model", async () => {
    const providers = {
      groq: { baseUrl: "${LAB}" },
      gateway: { type: "openai", baseUrl: "${LAB}" },
      "openai-local": { baseUrl: "${LAB}" },
    };
    const cost = async (model) => (await usageOf(model, completion("Hi."), { providers })).costUsd;
    expect(await cost("groq/llama-3.3-70b-versatile")).toBeGreaterThan(0);
    expect(await cost("gateway/gpt-4.1")).toBeCloseTo(listed("openai", "gpt-4.1", plain), 10);
    for (const model of ["vllm/gpt-4.1", "openai-local/gpt-4.1", "openai/unheard-of"])
      expect(await cost(model)).toBeUndefined();
  });

  it("includes thinking that Gemini counts only in the total", async () => {
    const reply = completion("Hi.", {}, { total_tokens: 5100 });
    const usage = await usageOf("gemini/m", reply, {
      prices: { gemini: { input: 1, output: 10 } },
    });
    expect(usage).toEqual({ inputTokens: 100, outputTokens: 5000, costUsd: 0.0501 });
  });
});

describe("a prompt cache", () => {
  const reply = {
    ...message("Hi."),
    usage: {
      input_tokens: 1000,
      cache_creation_input_tokens: 2000,
      cache_read_input_tokens: 10_000,
      output_tokens: 100,
    },
  };
  const price = { input: 2, output: 10, cachedInput: 0.2 };

  it("is paid more for a write and less for a read", async () => {
    const builtIn = await usageOf("anthropic/claude-sonnet-5-5", reply);
    const counts = {
      input_tokens: 13_000,
      output_tokens: 100,
      cache_read_tokens: 10_000,
      cache_write_tokens: 2000,
    };
    expect(builtIn.costUsd).toBeCloseTo(listed("anthropic", "claude-sonnet-5-5", counts), 10);
    expect(await usageOf("anthropic/m", reply, { prices: { anthropic: price } })).toEqual({
      inputTokens: 13_000,
      outputTokens: 100,
      costUsd: 0.01,
      cachedInputTokens: 10_000,
      cacheSavingUsd: 0.017,
    });
    const dearer = { prices: { anthropic: { ...price, cacheWrite: 4 } } };
    expect((await usageOf("anthropic/m", reply, dearer)).costUsd).toBe(0.013);
  });

  it("has its tokens and its saving in a run's summary", async () => {
    const { host } = await hostOn("anthropic/m", [reply], { prices: { anthropic: price } });
    const { usage } = await runSteps([agentNode("write")], { host });
    expect(formatUsage(usage)).toContain("13,100 tokens (10,000 cached, saving $0.0170), $0.0100");
  });
});
