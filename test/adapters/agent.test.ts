import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { describe, expect, it } from "vitest";
import { chatAgent } from "../../src/adapters/index.js";
import { agentNode, runSteps } from "../support/workflows.js";
import {
  agentRequest,
  completion,
  hostOn,
  KEY,
  message,
  modelServer,
  response,
  search,
  searched,
  toolCall,
} from "./model-server.js";

const out = {
  type: "object",
  required: ["title"],
  properties: { title: { type: "string" }, note: { type: "string" } },
};

describe("an agent on OpenAI", () => {
  it("sends the instructions and the state, and returns text, the real model and usage", async () => {
    const { agent, requests } = await hostOn("openai/gpt-4.1", [completion("Hello.")]);
    expect(await agent()).toEqual({
      value: "Hello.",
      model: "real-model",
      usage: { inputTokens: 100, outputTokens: 20, costUsd: 0.00036 },
    });
    expect(requests[0].path).toBe("/v1/chat/completions");
    expect(requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
    expect(requests[0].body).toEqual({
      model: "gpt-4.1",
      messages: [
        { role: "system", content: "Do the job." },
        { role: "user", content: '{"topic":"tea"}' },
      ],
    });
  });

  it("offers tools and a strict schema together, and returns a null optional field as absent", async () => {
    const { agent, requests } = await hostOn("openai/gpt-4.1", [
      completion({ tool_calls: [toolCall("c1", "search", '{"query":"tea"}')] }),
      completion('{"title":"Tea","note":null}'),
    ]);
    const first = await agent({ out, tools: [search] });
    expect(first.toolCalls).toEqual([{ id: "c1", name: "search", args: { query: "tea" } }]);
    expect(first.memo).toBeUndefined();
    const second = await agent({ out, tools: [search], history: [searched(first)] });
    expect(second.value).toEqual({ title: "Tea" });

    const { tools, response_format, messages } = requests[1].body;
    expect(tools[0].function).toEqual(search);
    expect(response_format.json_schema).toMatchObject({
      strict: true,
      schema: {
        required: ["title", "note"],
        additionalProperties: false,
        properties: { note: { anyOf: [{ type: "string" }, { type: "null" }] } },
      },
    });
    expect(messages.slice(2)).toMatchObject([
      { role: "assistant", tool_calls: [toolCall("c1", "search", '{"query":"tea"}')] },
      { role: "tool", tool_call_id: "c1", content: '["a page"]' },
    ]);
  });

  it("leaves strict mode for a schema that it would change the meaning of", async () => {
    const counts = { type: "object", additionalProperties: { type: "integer" } };
    const { agent, requests } = await hostOn("openai/gpt-4.1", [completion('{"a":1}')]);
    expect((await agent({ out: counts })).value).toEqual({ a: 1 });
    expect(requests[0].body.response_format.json_schema).toMatchObject({
      strict: false,
      schema: counts,
    });
  });

  it("carries encrypted reasoning from turn to turn on the Responses API", async () => {
    const reasoning = { type: "reasoning", id: "rs_1", encrypted_content: "sealed", summary: [] };
    const text = { type: "output_text", text: '{"title":"Tea","note":null}', annotations: [] };
    const { agent, requests } = await hostOn(
      "openai/gpt-5",
      [
        response(reasoning, {
          type: "function_call",
          id: "f",
          call_id: "c1",
          name: "search",
          arguments: "{}",
        }),
        response({ type: "message", role: "assistant", id: "m", content: [text] }),
      ],
      { providers: { openai: { type: "openai-responses" } } },
    );
    const first = await agent({ out, tools: [search] });
    const second = await agent({ out, tools: [search], history: [searched(first)] });
    expect(second.value).toEqual({ title: "Tea" });
    expect(requests[1]).toMatchObject({ path: "/v1/responses", body: { store: false } });
    expect(requests[1].body.input).toContainEqual(reasoning);
  });
});

describe("an agent on Anthropic", () => {
  it("sends signed thinking back, and marks a tool's error", async () => {
    const said = [
      { type: "thinking", thinking: "Hmm.", signature: "signed" },
      { type: "text", text: "I will look." },
      { type: "tool_use", id: "t1", name: "search", input: { query: "tea" } },
    ];
    const { agent, requests } = await hostOn("anthropic/claude-sonnet-4-5", [
      message(said, "tool_use"),
      message('{"title":"Tea"}'),
    ]);
    const reply = await agent({ out, tools: [search] });
    const history = [{ reply, results: [{ id: "t1", name: "search", error: "Offline." }] }];
    expect((await agent({ out, tools: [search], history })).value).toEqual({ title: "Tea" });

    const { path, headers, body } = requests[1];
    expect([path, headers["x-api-key"]]).toEqual(["/v1/messages", KEY]);
    expect(body.output_config.format.schema.required).toEqual(["title"]);
    expect(body.tools).toMatchObject([{ name: "search" }]);
    expect(body.messages[1].content).toEqual(said);
    expect(body.messages[2].content).toMatchObject([{ tool_use_id: "t1", is_error: true }]);
  });

  it("takes a recursive value through a tool, which Anthropic's grammars cannot describe", async () => {
    const tree = {
      type: "object",
      properties: { children: { type: "array", items: { $ref: "#" } } },
    };
    const value = { children: [{ children: [] }] };
    const { agent, requests } = await hostOn("anthropic/claude-sonnet-4-5", [
      message([{ type: "tool_use", id: "t1", name: "json", input: value }], "tool_use"),
    ]);
    expect((await agent({ out: tree })).value).toEqual(value);
    expect(requests[0].body.output_config).toBeUndefined();
  });
});

describe("an agent on a compatible server", () => {
  it("gets its tools without a grammar, and the grammar when its value needs repair", async () => {
    const { agent, requests } = await hostOn("ollama/qwen3:8b", [
      completion("The title is Tea."),
      completion('{"title":"Tea"}'),
    ]);
    const reply = await agent({ out, tools: [search] });
    expect(reply.value).toBe("The title is Tea.");
    await agent({ out, tools: [search], history: [{ reply, feedback: "Send JSON." }] });

    const [first, second] = requests.map(({ body }) => body);
    expect([first.model, first.tools.length, first.response_format]).toEqual([
      "qwen3:8b",
      1,
      undefined,
    ]);
    expect(first.messages[0].content).toContain(JSON.stringify(out));
    expect([second.tools, second.response_format.type]).toEqual([undefined, "json_schema"]);
    expect(second.messages.at(-1)).toEqual({ role: "user", content: "Send JSON." });
  });

  it("keeps its tools after a review's rejection and in a new round", async () => {
    const { agent, requests } = await hostOn("vllm/m", [completion('{"title":"Tea"}')]);
    const reply = { value: { title: "T" } };
    const history = [
      { reply, feedback: "Longer." },
      { reply, state: { topic: "coffee" } },
    ];
    await agent({ out, tools: [search], history });
    expect(requests[0].body.tools).toHaveLength(1);
    expect(requests[0].body.messages.at(-1).content).toContain('{"topic":"coffee"}');
  });

  it("sends back Gemini's thought signatures and OpenRouter's reasoning details", async () => {
    const signed = { extra_content: { google: { thought_signature: "signed" } } };
    const said = {
      tool_calls: [toolCall("c1", "search", "{}", signed)],
      reasoning_details: [{ type: "reasoning.encrypted", data: "sealed" }],
    };
    const { agent, requests } = await hostOn("openrouter/google/gemini-3-pro", [completion(said)]);
    await agent({ tools: [search], history: [searched(await agent({ tools: [search] }))] });
    expect(requests[1].body.model).toBe("google/gemini-3-pro");
    expect(requests[1].body.messages[2]).toMatchObject(said);
  });

  it("does without a schema where the server rejects one", async () => {
    const { agent, requests } = await hostOn("vllm/m", [
      {
        http: { status: 400, body: { error: { message: "This response_format is unavailable" } } },
      },
      completion('{"title":"Tea"}'),
    ]);
    expect((await agent({ out })).value).toEqual({ title: "Tea" });
    expect(requests.map(({ body }) => "response_format" in body)).toEqual([true, false]);
  });

  it.each([
    ['<think>{"a":1}</think>\n```json\n{"title":"B"}\n```', { title: "B" }],
    ['{"a":1} maybe?</think>{"title":"B"}', { title: "B" }],
    ['{"title":"use ```json {} ``` or </think>"}', { title: "use ```json {} ``` or </think>" }],
    ['Here:\n```json\n{"title":"a ``` b"}\n```\nDone.', { title: "a ``` b" }],
    ['```\n{"title":"draft"}\n```\nBetter:\n```\n{"title":"final"}\n```', { title: "final" }],
    ['Sure! {"title":"B"} Anything else?', { title: "B" }],
    ['Not {"title":"A"}, but:\n{"title":"B"}', { title: "B" }],
    ['As they say:\n"Tea first."', 'As they say:\n"Tea first."'],
    ['{"title": "B"', '{"title": "B"'],
  ])("reads the value in %j", async (text, value) => {
    const { agent } = await hostOn("vllm/m", [completion(text)]);
    expect((await agent({ out })).value).toEqual(value);
  });

  it("returns text as it is, without the model's thoughts", async () => {
    const { agent } = await hostOn("vllm/m", [completion('<think>Hmm.</think>\n{"a": 1}')]);
    expect((await agent()).value).toBe('{"a": 1}');
  });

  it("wraps a value that is not an object, and shows it wrapped in later turns", async () => {
    const list = { type: "array", items: { type: "string" } };
    const { agent, requests } = await hostOn("vllm/m", [
      completion('{"value":["a"]}'),
      completion('["b"]'),
    ]);
    const reply = await agent({ out: list });
    expect(reply.value).toEqual(["a"]);
    expect((await agent({ out: list, history: [{ reply, feedback: "No." }] })).value).toEqual([
      "b",
    ]);
    expect(requests[1].body.response_format.json_schema.schema.properties).toEqual({ value: list });
    expect(requests[1].body.messages[2].content).toBe('{"value":["a"]}');
  });
});

describe("an agent's tools", () => {
  it("show the fields of a parameter that is given by reference", async () => {
    const place = { type: "object", properties: { city: { type: "string" } } };
    const parameters = {
      type: "object",
      properties: { at: { $ref: "#/$defs/Place" } },
      $defs: { Place: place },
    };
    const { agent, requests } = await hostOn("gemini/m", [completion("Done.")]);
    await agent({ tools: [{ name: "weather", parameters }, { name: "now" }] });
    expect(requests[0].body.tools.map((tool) => tool.function.parameters)).toEqual([
      { type: "object", properties: { at: place } },
      { type: "object", properties: {} },
    ]);
  });

  it("go by names that providers accept, and come back under their own", async () => {
    const names = [
      "crm.find",
      "crm_find",
      "返金",
      "退款",
      "1st",
      "json",
      "__proto__",
      "x".repeat(70),
    ];
    const callAll = ({ tools }) =>
      completion({ tool_calls: tools.map((tool) => toolCall("", tool.function.name, "")) });
    const { agent, requests } = await hostOn("vllm/m", [callAll]);
    const { toolCalls } = await agent({ tools: names.map((name) => ({ name })) });
    expect(toolCalls).toEqual(names.map((name, at) => ({ id: `call_0_${at}`, name, args: {} })));
    for (const tool of requests[0].body.tools)
      expect(tool.function.name).toMatch(/^[A-Za-z_][\w-]{0,63}$/);
  });

  it("pass on arguments that are not JSON as text, and keep the next request valid", async () => {
    const { agent, requests } = await hostOn("vllm/m", [
      completion({ tool_calls: [toolCall("c1", "search", "{query: tea")] }),
    ]);
    const reply = await agent({ tools: [search] });
    expect(reply.toolCalls[0].args).toBe("{query: tea");
    await agent({
      tools: [search],
      history: [{ reply, results: [{ id: "c1", name: "search", error: "Not JSON." }] }],
    });
    expect(requests[1].body.messages.slice(2)).toMatchObject([
      { tool_calls: [toolCall("c1", "search", "{}")] },
      { content: "Error: Not JSON." },
    ]);
  });

  it("have a 5 MB result capped, with a note", async () => {
    const calling = completion({ tool_calls: [toolCall("c1", "search", "{}")] });
    const { agent, requests } = await hostOn("vllm/m", [calling, completion("Done.")]);
    const host = { agent, tools: { search: { run: () => "x".repeat(5_000_000) } } };
    await runSteps([agentNode("ask", { state: {}, tools: ["search"] })], { host });
    const { content } = requests[1].body.messages.at(-1);
    expect(content.length).toBeLessThan(101_000);
    expect(content).toContain("the first 100000 of 5000000 characters");
  });
});

describe("chatAgent", () => {
  it("takes any AI SDK model, with settings", async () => {
    const { url, requests } = await modelServer(completion("Hello."));
    const model = createOpenAICompatible({ name: "mine", baseURL: url })("m");
    const agent = chatAgent(model, {
      maxOutputTokens: 50,
      options: { top_k: 3 },
      price: { input: 1, output: 5 },
    });
    expect((await agent(agentRequest())).usage.costUsd).toBeCloseTo(0.0002, 10);
    expect(requests[0].body).toMatchObject({ max_tokens: 50, top_k: 3 });
  });

  it("takes a model of the AI SDK's previous version", async () => {
    const old = (finishReason) => ({
      specificationVersion: "v2",
      provider: "old",
      modelId: "m",
      doGenerate: async () => ({
        content: [{ type: "text", text: "Hi." }],
        finishReason,
        usage: { inputTokens: 3, outputTokens: 4 },
      }),
    });
    expect((await chatAgent(old("stop"))(agentRequest())).usage).toEqual({
      inputTokens: 3,
      outputTokens: 4,
    });
    await expect(chatAgent(old("length"))(agentRequest())).rejects.toMatchObject({
      code: "truncated",
    });
  });

  it("refuses a model's name, which the AI SDK would send to its hosted gateway", () => {
    expect(() => chatAgent("openai/gpt-5")).toThrow(/model object/);
  });
});
