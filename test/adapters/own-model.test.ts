import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { wrapLanguageModel } from "ai";
import { describe, expect, it } from "vitest";
import { chatAgent } from "../../src/adapters/index.js";
import { agentRequest, completion, KEY, modelServer, search, toolCall } from "./model-server.js";

const onDelta = () => {};
const openai = (baseURL) => createOpenAI({ baseURL, apiKey: KEY }).chat("m");
const compatible = (baseURL) => createOpenAICompatible({ baseURL, name: "mine" })("m");

describe("a program's own model", () => {
  it("is asked once, though its server cannot stream", async () => {
    const { url, requests } = await modelServer(completion("First."), completion("Second."));
    expect((await chatAgent(openai(url))(agentRequest({ onDelta }))).value).toBe("First.");
    expect(requests).toHaveLength(1);
  });

  it("goes through middleware that wraps only whole replies", async () => {
    const { url } = await modelServer(completion("Secret."));
    const wrapGenerate = async ({ doGenerate }) => ({
      ...(await doGenerate()),
      content: [{ type: "text", text: "Withheld." }],
    });
    const model = wrapLanguageModel({ model: openai(url), middleware: { wrapGenerate } });
    expect((await chatAgent(model)(agentRequest({ onDelta }))).value).toBe("Withheld.");
  });

  it.each([
    [openai, { query: "tea" }, { query: "tea" }],
    [compatible, null, {}],
  ])("may send a tool's arguments as an object or null: %#", async (modelAt, given, args) => {
    const { url, requests } = await modelServer(
      completion({ tool_calls: [toolCall("c1", "search", given)] }),
    );
    expect(await chatAgent(modelAt(url))(agentRequest({ tools: [search] }))).toMatchObject({
      toolCalls: [{ id: "c1", name: "search", args }],
      model: "real-model",
      usage: { inputTokens: 100, outputTokens: 20 },
    });
    expect(requests).toHaveLength(1);
  });
});
