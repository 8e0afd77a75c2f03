import { describe, expect, it } from "vitest";
import {
  chunks,
  completion,
  failing,
  hostOn,
  search,
  searched,
  streaming,
  toolCall,
} from "./model-server.js";

const call = '{"name": "search", "arguments": {"query": "tea"}}';

async function replyTo(text, request) {
  const { agent } = await hostOn("vllm/m", [completion(text)]);
  return agent(request);
}

describe("a tool call that is written as text", () => {
  it.each([
    `<tool_call>${call}</tool_call>`,
    `I will look.\n<tool_call>\n${call}\n</tool_call>`,
    '<tool_call>{"name": "serch"}</tool_call>',
    "<function=search><parameter=query>tea</parameter></function>",
    `[TOOL_CALLS][${call}]`,
    '{"name": "search", "parameters": {}}',
    `\`\`\`json\n${call}\n\`\`\``,
  ])("is never the answer: %j", async (text) => {
    for (const out of [undefined, { type: "object" }].slice(0, text.startsWith("{") ? 1 : 2)) {
      await expect(replyTo(text, { tools: [search], out })).rejects.toMatchObject({
        code: "invalid_reply",
        message: expect.stringContaining("tool parser"),
        options: { usage: { inputTokens: 100 } },
      });
    }
  });

  it.each(["Qwen wraps a search in `<tool_call>` tags.", '{"name": "Ada", "arguments": 2}'])(
    "is told from an answer such as %j",
    async (text) => {
      expect((await replyTo(text, { tools: [search] })).value).toBe(text);
    },
  );
});

describe("reasoning in the text", () => {
  it.each([
    "<think>\nHmm.\n</think>\n\nTea.",
    "Hmm, let me see.\n</think>\n\nTea.",
    "Hmm. </think>\nTea.",
    "Hmm.</think>Tea.",
    "[THINK]Hmm.[/THINK]Tea.",
    "<|channel|>analysis<|message|>Hmm.<|end|><|start|>assistant<|channel|>final<|message|>Tea.<|return|>",
    "<|channel>thought\nHmm.<channel|>Tea.",
  ])("is no part of the value: %j", async (text) => {
    expect((await replyTo(text)).value).toBe("Tea.");
  });

  it.each([
    "Close it with </think> as usual.",
    "It ends at `</think>`.",
    "Write <think>this</think> first.",
  ])("is told from an answer such as %j", async (text) => {
    expect((await replyTo(text)).value).toBe(text);
  });
});

it.each([
  [{ query: "tea" }, { query: "tea" }],
  [null, {}],
  [undefined, {}],
])("a tool call whose arguments are %j is read, streamed or not", async (given, args) => {
  const said = { tool_calls: [toolCall("c1", "search", given, { index: 0 })] };
  const { agent } = await hostOn("vllm/m", [completion(said), streaming(chunks(said))]);
  for (const onDelta of [undefined, () => {}]) {
    expect((await agent({ tools: [search], onDelta })).toolCalls).toEqual([
      { id: "c1", name: "search", args },
    ]);
  }
});

it("an id that is used in every turn goes back once, with its own result", async () => {
  const { agent, requests } = await hostOn("vllm/m", [
    completion({ tool_calls: [toolCall("call_0", "search", "{}")] }),
  ]);
  const history = [];
  for (let turn = 0; turn < 4; turn++)
    history.push(searched(await agent({ tools: [search], history })));
  const { messages } = requests[3].body;
  const ids = messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id));
  expect(new Set(ids).size).toBe(3);
  expect(messages.flatMap(({ tool_call_id }) => tool_call_id ?? [])).toEqual(ids);
});

describe("Ollama, which cuts a long request unless its own API is told not to", () => {
  function serve({ messages, truncate }, _response, { url }) {
    const isTooLong = JSON.stringify(messages).length > 4 * 4096;
    if (url !== "/api/chat") return completion(isTooLong ? "What state?" : "Done.");
    const hasTextArguments = messages.some(
      ({ tool_calls }) => typeof tool_calls[0]?.function.arguments === "string",
    );
    if (hasTextArguments) return failing(400, { error: "cannot unmarshal string" });
    return isTooLong && truncate === false
      ? failing(400, { error: "the input length exceeds the context length" })
      : { done: true };
  }
  const history = (size) => [
    searched({ toolCalls: [{ id: "c1", name: "search", args: {} }] }, "x ".repeat(size)),
  ];

  it("fails a request that it would cut, and says how to raise the context", async () => {
    const { agent } = await hostOn("ollama/m", [serve]);
    await expect(agent({ tools: [search], history: history(10_000) })).rejects.toMatchObject({
      code: "context_overflow",
      message: expect.stringContaining("OLLAMA_CONTEXT_LENGTH"),
    });
  });

  it("answers one that fits, and is tried first only with a long one", async () => {
    const { agent, requests } = await hostOn("ollama/m", [serve]);
    for (const size of [10, 3000])
      expect((await agent({ history: history(size) })).value).toBe("Done.");
    expect(requests.map(({ path }) => path)).toEqual([
      "/v1/chat/completions",
      "/api/chat",
      "/v1/chat/completions",
    ]);
  });
});
