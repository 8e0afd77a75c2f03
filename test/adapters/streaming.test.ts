import { createOpenAI } from "@ai-sdk/openai";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { chatAgent } from "../../src/adapters/index.js";
import { openStore } from "../../src/index.js";
import { folder } from "../support/cli.js";
import { agentNode, runSteps } from "../support/workflows.js";
import {
  agentRequest,
  chunk,
  chunks,
  completion,
  hostOn,
  KEY,
  message,
  modelServer,
  outputMessage,
  rejecting,
  search,
  searched,
  streaming,
  toolCall,
} from "./model-server.js";

async function streamed(model, script, request = {}, config = {}) {
  const { agent, requests } = await hostOn(model, script, config);
  const deltas = [];
  const ask = (more) => agent({ ...request, ...more, onDelta: ({ text }) => deltas.push(text) });
  const reply = await ask().catch((error) => error);
  return { reply, deltas, requests, ask };
}

const block = (index, content_block, ...deltas) => [
  { type: "content_block_start", index, content_block },
  ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
  { type: "content_block_stop", index },
];
const anthropicEvents = [
  {
    type: "message_start",
    message: { id: "m", model: "real-model", usage: { input_tokens: 100 } },
  },
  ...block(
    0,
    { type: "thinking", thinking: "" },
    { type: "thinking_delta", thinking: "Hmm." },
    { type: "signature_delta", signature: "signed" },
  ),
  ...block(
    1,
    { type: "text", text: "" },
    { type: "text_delta", text: "Hel" },
    { type: "text_delta", text: "lo." },
  ),
  { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 20 } },
  { type: "message_stop" },
];

const item = (output_index, id, phase, ...deltas) => [
  { type: "response.output_item.added", output_index, item: outputMessage(id, "", { phase }) },
  ...deltas.map((delta) => ({ type: "response.output_text.delta", item_id: id, delta })),
  {
    type: "response.output_item.done",
    output_index,
    item: outputMessage(id, deltas.join(""), { phase }),
  },
];
const responsesEvents = [
  { type: "response.created", response: { id: "r", created_at: 1, model: "real-model" } },
  ...item(0, "m1", "commentary", "Let me see."),
  ...item(1, "m2", "final_answer", "Hel", "lo."),
  { type: "response.completed", response: { usage: { input_tokens: 100, output_tokens: 20 } } },
];

const config = { providers: { responses: { type: "openai-responses" } } };

describe.each([
  ["vllm/m", chunks("Hel", "lo."), -2],
  ["openai/m", chunks("Hel", "lo."), -2],
  ["anthropic/m", anthropicEvents, -2],
  ["responses/m", responsesEvents, -1],
])("a stream from %s", (model, events, unfinished) => {
  it("gives the answer in pieces, and then the whole reply with its usage", async () => {
    const { reply, deltas } = await streamed(model, [streaming(events)], {}, config);
    expect(deltas).toEqual(["Hel", "lo."]);
    expect(reply).toMatchObject({
      value: "Hello.",
      model: "real-model",
      usage: { inputTokens: 100, outputTokens: 20 },
    });
  });

  it.each(["end", "destroy"])("that stops short (%s) is a transient failure", async (ending) => {
    const { reply } = await streamed(
      model,
      [streaming(events.slice(0, unfinished), ending)],
      {},
      config,
    );
    expect(reply).toMatchObject({ code: "provider_unavailable", options: { retryable: true } });
  });
});

describe("a stream", () => {
  it("is shown before it ends", async () => {
    const controller = new AbortController();
    const { agent } = await hostOn("vllm/m", [streaming([chunk("Hel")], null)]);
    const onDelta = ({ text }) => controller.abort(text);
    await expect(agent({ onDelta, signal: controller.signal })).rejects.toBe("Hel");
  });

  it("is tried again after it breaks, and is not in the journal", async () => {
    const { host } = await hostOn("vllm/m", [
      streaming([chunk("Half")]),
      streaming(chunks("Who", "le.")),
    ]);
    const store = openStore(folder());
    onTestFinished(() => store.close());
    const node = agentNode("write", { retry: { attempts: 2, backoff: "1ms" } });
    const { runId, state, events } = await runSteps([node], { host, store });
    const deltas = events.filter(({ type }) => type === "call.delta");
    expect(deltas.map(({ attempt, text }) => [attempt, text])).toEqual([
      [1, "Half"],
      [2, "Who"],
      [2, "le."],
    ]);
    expect(state.write).toBe("Whole.");
    const stored = store.read(runId).events.map(({ type }) => type);
    expect(stored).toContain("call.retry");
    expect(stored).not.toContain("call.delta");
  });

  it.each([
    [{ message: "Slow down", code: 429 }, "rate_limited"],
    [{ message: "Overloaded" }, "provider_unavailable"],
    [{ message: "Over the context length", type: "invalid_request_error" }, "context_overflow"],
  ])("that ends in the error %j fails with %s", async (error, code) => {
    const { reply } = await streamed("vllm/m", [streaming([chunk("Hal"), { error }])]);
    expect([reply.code, reply.message]).toEqual([code, expect.stringContaining(error.message)]);
  });

  it("hides a key that is split across chunks, and the half of one where it breaks", async () => {
    const pieces = [`It is ${KEY.slice(0, 9)}`, KEY.slice(9, 12), `${KEY.slice(12)}, not a sec`];
    const whole = await streamed("vllm/m", [streaming(chunks(...pieces))]);
    expect(whole.deltas.join("")).toBe("It is ${VLLM_API_KEY}, not a sec");
    expect(whole.reply.value).toBe(whole.deltas.join(""));
    expect((await streamed("vllm/m", [streaming([chunk(pieces[0])])])).deltas).toEqual(["It is "]);
  });

  it("leaves out the model's thoughts", async () => {
    const { deltas } = await streamed("vllm/m", [
      streaming(chunks("<th", "ink>Hm", "m.</think>\n", "<b>", "Hi")),
    ]);
    expect(deltas).toEqual(["<b>", "Hi"]);
  });

  it("keeps Anthropic's signed thinking for the next turn", async () => {
    const { reply, ask, requests } = await streamed("anthropic/m", [streaming(anthropicEvents)]);
    await ask({ history: [{ reply, feedback: "Longer." }] });
    expect(requests[1].body.messages[1].content[0]).toEqual({
      type: "thinking",
      thinking: "Hmm.",
      signature: "signed",
    });
  });

  it("keeps tool calls, and OpenRouter's reasoning and cost", async () => {
    const detail = { type: "reasoning.text", index: 0 };
    const events = [
      chunk({ reasoning_details: [{ ...detail, text: "Hm" }] }),
      chunk({ reasoning_details: [{ ...detail, text: "m.", signature: "signed" }] }),
      chunk({ tool_calls: [toolCall("c1", "search", '{"query":', { index: 0 })] }),
      chunk({ tool_calls: [{ index: 0, function: { arguments: '"tea"}' } }] }, "tool_calls"),
      { choices: [], usage: { prompt_tokens: 1, completion_tokens: 2, cost: 0.5 } },
    ];
    const { reply, ask, requests } = await streamed("openrouter/m", [streaming(events)], {
      tools: [search],
    });
    expect(reply).toMatchObject({
      toolCalls: [{ id: "c1", args: { query: "tea" } }],
      usage: { costUsd: 0.5 },
    });
    await ask({ history: [searched(reply)] });
    expect(requests[1].body.messages[2].reasoning_details).toEqual([
      { ...detail, text: "Hmm.", signature: "signed" },
    ]);
  });
});

describe("a server that does not stream", () => {
  it.each([
    ["vllm/m", completion("Hello.")],
    ["anthropic/m", message("Hello.")],
  ])("has its whole reply read, and is not paid twice (%s)", async (model, whole) => {
    const { reply, requests } = await streamed(model, [whole]);
    expect([reply.value, requests.length]).toEqual(["Hello.", 1]);
  });

  it("is read whatever type it gives its reply", async () => {
    const untyped = (_, response) => void response.end(JSON.stringify(completion("Hello.")));
    expect((await streamed("vllm/m", [untyped])).reply.value).toBe("Hello.");
  });

  it("is not asked to again once it has refused", async () => {
    const serve = ({ stream }) =>
      stream ? rejecting("You must be verified to stream this model.") : completion("Hello.");
    const { ask, requests } = await streamed("openai/m", [serve]);
    expect((await ask()).value).toBe("Hello.");
    expect(requests.map(({ body }) => body.stream)).toEqual([true, undefined, undefined]);
  });

  it("is no longer asked to if its streams never say why they end", async () => {
    const unended = streaming([chunk("Hi.")]);
    const { agent } = await hostOn("vllm/m", [
      (body, response) => (body.stream ? unended(body, response) : completion("Hi.")),
    ]);
    const attempt = () => agent({ onDelta() {} });
    await expect(attempt()).rejects.toMatchObject({ code: "provider_unavailable" });
    await expect(attempt()).rejects.toMatchObject({ code: "provider_unavailable" });
    expect((await attempt()).value).toBe("Hi.");
  });

  it("is never asked to with stream: false", async () => {
    const off = { providers: { anthropic: { stream: false } } };
    const { requests } = await streamed("anthropic/m", [message("Hello.")], {}, off);
    expect(requests[0].body.stream).toBeUndefined();
  });
});

describe("a server whose streams lack token counts", () => {
  const uncounted = streaming([chunk("Hi."), chunk({}, "stop")]);
  const serve = (body, response) => (body.stream ? uncounted(body, response) : completion("Hi."));
  const prices = { "vllm/m": { input: 1, output: 1 } };

  async function twoCalls(options, settings = {}) {
    const { host, requests } = await hostOn("vllm/m", [serve], {
      prices,
      providers: { vllm: settings },
    });
    const result = await runSteps([agentNode("a"), agentNode("b")], { host, ...options });
    return { ...result, streams: requests.map(({ body }) => body.stream === true) };
  }

  it.each([
    ["a budget of cost", { budget: { costUsd: 1 } }],
    ["a budget of tokens", { budget: { outputTokens: 1000 } }],
    ["no observer", { onEvent: undefined }],
  ])("has every reply counted in a run with %s", async (_, options) => {
    expect(await twoCalls(options)).toMatchObject({
      status: "complete",
      usage: { inputTokens: 200, outputTokens: 40, costUsd: 0.00024 },
    });
  });

  it("is otherwise asked for only one stream, with a warning", async () => {
    const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    expect(await twoCalls({})).toMatchObject({
      streams: [true, false],
      usage: { inputTokens: 100, costUsd: null },
    });
    expect(warn.mock.calls).toEqual([[expect.stringContaining("stream: false"), "DocketWarning"]]);
  });

  it("is always asked with stream: true", async () => {
    expect((await twoCalls({ onEvent: undefined }, { stream: true })).streams).toEqual([
      true,
      true,
    ]);
  });

  it("is told from one that has counted a stream, which then streams under a budget too", async () => {
    const { ask, requests } = await streamed("vllm/m", [streaming(chunks("Hi."))]);
    await ask({ usageFirst: true });
    expect(requests.map(({ body }) => body.stream)).toEqual([true, true]);
  });
});

it("chatAgent streams a program's own model when asked to", async () => {
  const { url } = await modelServer(streaming(chunks("Hel", "lo.")));
  const deltas = [];
  const agent = chatAgent(createOpenAI({ baseURL: url, apiKey: KEY }).chat("m"), { stream: true });
  await agent(agentRequest({ onDelta: ({ text }) => deltas.push(text) }));
  expect(deltas).toEqual(["Hel", "lo."]);
});
