// Each server here enforces a rule of the service that it stands for.
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { openHost } from "../../src/adapters/index.js";
import {
  agentRequest,
  completion,
  failing,
  hostOn,
  KEY,
  message,
  modelServer,
  outputMessage,
  rejecting,
  response,
  search,
  searched,
  toolCall,
} from "./model-server.js";

const out = { type: "object", required: ["title"], properties: { title: { type: "string" } } };
const polite = { polite: { type: "noul", instructions: "Is it polite?" } };
const verdict = '{"polite":{"answer":true,"probability":0.9}}';
const calling = { toolCalls: [{ id: "c1", name: "search", args: {} }] };

describe("OpenAI", () => {
  function serve(body, _response, { url }) {
    if (url.endsWith("/responses")) return response(outputMessage("m", "Done."));
    if (!body.tools) return completion(verdict);
    return rejecting(
      "Function tools with reasoning_effort are not supported in /v1/chat/completions. Please use /v1/responses instead.",
    );
  }

  it("gets agents' turns on Responses at its own address, also of a session begun on Chat Completions", async () => {
    const { url, requests } = await modelServer(serve);
    const real = globalThis.fetch;
    vi.stubGlobal("fetch", (address, init) => real(url + new URL(address).pathname, init));
    onTestFinished(() => vi.unstubAllGlobals());
    const { agent } = await openHost({
      env: { OPENAI_API_KEY: KEY },
      models: { agent: "openai/gpt-5.6" },
    });
    const memo = { parts: [{ type: "text", text: "I will look." }, { type: "tool-call" }] };
    const history = [searched({ ...calling, memo })];
    expect((await agent(agentRequest({ tools: [search], history }))).value).toBe("Done.");
    expect(requests.map(({ path }) => path)).toEqual(["/v1/responses"]);
    expect(requests[0].body.input.slice(2)).toMatchObject([
      { role: "assistant", content: [{ text: "I will look." }] },
      { type: "function_call", call_id: "c1", name: "search" },
      { type: "function_call_output", call_id: "c1", output: '["a page"]' },
    ]);
  });

  it("is asked on Responses behind a gateway once it says so, with tools that are not strict", async () => {
    const { agent, requests } = await hostOn("openai/gpt-5.6", [serve]);
    await agent({ tools: [search] });
    await agent({ tools: [search] });
    expect(requests.map(({ path }) => path)).toEqual([
      "/v1/chat/completions",
      "/v1/responses",
      "/v1/responses",
    ]);
    expect(requests[1].body.tools[0].strict).toBe(false);
  });

  it.each([[{ phase: "commentary" }], [{}]])(
    "has its last message taken as the answer (%j)",
    async (first) => {
      const said = response(
        outputMessage("m1", '{"title":"Draft"}', first),
        outputMessage("m2", '{"title":"Tea"}'),
      );
      const { agent } = await hostOn("openai/m", [said], {
        providers: { openai: { type: "openai-responses" } },
      });
      expect((await agent({ out })).value).toEqual({ title: "Tea" });
    },
  );
});

describe("Anthropic", () => {
  const marks = (part) => JSON.stringify(part).split("cache_control").length - 1;

  it("is asked to cache a session, whose start never changes", async () => {
    const said = message([{ type: "tool_use", id: "c1", name: "search", input: {} }], "tool_use");
    const { agent, requests } = await hostOn("anthropic/m", [said]);
    const history = [];
    for (let turn = 0; turn < 5; turn++)
      history.push(searched(await agent({ tools: [search], history })));
    const bodies = requests.map(({ body }) => body);
    const plain = ({ tools, system, messages }) =>
      JSON.stringify([tools, system, ...messages], (key, value) =>
        key === "cache_control" ? undefined : value,
      ).slice(0, -1);
    for (const [turn, body] of bodies.entries()) {
      expect([marks(body.system), marks(body.messages.at(-1))]).toEqual([1, 1]);
      expect(marks(body)).toBeLessThanOrEqual(4);
      expect(plain(bodies.at(-1))).toContain(plain(bodies[turn]));
    }
  });

  it("is not paid to cache what no later request will repeat", async () => {
    const { agent, judge, requests } = await hostOn("anthropic/m", [message(verdict)]);
    await agent();
    await judge(polite);
    expect([marks(requests[0].body.messages), marks(requests[1].body)]).toEqual([0, 0]);
    const off = await hostOn("anthropic/m", [message("Hi.")], {
      providers: { anthropic: { cache: false } },
    });
    await off.agent({ tools: [search] });
    expect(marks(off.requests[0].body)).toBe(0);
  });

  it("is asked for a stream even if nobody watches", async () => {
    const serve = ({ stream }) =>
      stream ? message(verdict) : rejecting("This may take too long.");
    const { judge } = await hostOn("anthropic/m", [serve]);
    expect((await judge(polite)).answers.polite.noul).toBe(0.9);
  });

  it("is prompted once more after an empty turn, and both requests are counted", async () => {
    const { agent, requests } = await hostOn("anthropic/m", [message([]), message("Done.")]);
    const history = [searched(calling)];
    const reply = await agent({ tools: [search], history });
    expect(reply).toMatchObject({ value: "Done.", usage: { inputTokens: 200, outputTokens: 40 } });
    await agent({ tools: [search], history: [...history, { reply, feedback: "Longer." }] });
    for (const { body } of requests.slice(1))
      expect(body.messages[2].content[1].text).toMatch(/continue/);

    const silent = await hostOn("anthropic/m", [message([])]);
    await expect(silent.agent({ tools: [search], history })).rejects.toMatchObject({
      code: "empty_reply",
      options: { usage: { inputTokens: 200 } },
    });
  });

  it("gets a tool whose root is a union as one object", async () => {
    const serve = ({ tools: [{ input_schema: root }] }) =>
      root.anyOf || root.oneOf || root.allOf
        ? rejecting("Not at the top level.")
        : message("Done.");
    const { agent, requests } = await hostOn("anthropic/m", [serve]);
    const by = (kind, field) => ({
      properties: { kind: { const: kind }, [field]: { type: "string" } },
      required: ["kind", field],
    });
    const parameters = {
      oneOf: [by("page", "id"), by("link", "url")],
      allOf: [{ properties: { n: { type: "integer" } }, required: ["n"] }],
    };
    await agent({ tools: [{ name: "open", parameters }] });
    const { type, properties, required, description } = requests[0].body.tools[0].input_schema;
    expect([type, Object.keys(properties), required]).toEqual([
      "object",
      ["n", "kind", "id", "url"],
      ["n", "kind"],
    ]);
    expect(properties.kind).toEqual({ anyOf: [{ const: "page" }, { const: "link" }] });
    expect(description).toContain('"required":["kind","url"]');
  });

  it("keeps its tools in a repair turn through a gateway", async () => {
    const serve = ({ tools }) =>
      tools ? completion('{"title":"Tea"}') : rejecting("Invalid signature.");
    const { agent } = await hostOn("openrouter/anthropic/claude-sonnet-5-5", [serve]);
    const history = [{ reply: { value: "Tea" }, feedback: "Send JSON." }];
    expect((await agent({ out, tools: [search], history })).value).toEqual({ title: "Tea" });
  });

  it("gets an option that is spelt as its own docs do", async () => {
    const options = { thinking: { type: "enabled", budget_tokens: 16000 } };
    const { agent, requests } = await hostOn("anthropic/claude-haiku-4-5", [message("Hi.")], {
      providers: { anthropic: { options } },
    });
    await agent();
    expect(requests[0].body.thinking.budget_tokens).toBe(16000);
  });
});

it("a setting that the SDK drops is warned of once, and Docket's own defaults never", async () => {
  const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  await (await hostOn("openai/o3", [completion(verdict)])).judge(polite);
  const { agent } = await hostOn("openai/o3", [completion("Hi.")], {
    providers: { openai: { temperature: 0.5 } },
  });
  await agent();
  await agent();
  expect(warn.mock.calls).toEqual([
    [expect.stringMatching(/openai\/o3.*temperature/), "DocketWarning"],
  ]);
});

it.each([
  ["openai/o3", completion("Hi."), { reasoningEffort: "low", efort: "low" }, ["efort"]],
  [
    "anthropic/m",
    message("Hi."),
    { thinking: { type: "enabled", budgetTokens: 2000, budget: 1 } },
    ["thinking.budget"],
  ],
  ["anthropic/m", message("Hi."), { effort: "high", metadata: { userId: "u" } }, []],
  ["vllm/m", completion("Hi."), { top_k: 5, chat_template_kwargs: { thinking: false } }, []],
])(
  "an option that %s does not know is warned of once: %#",
  async (model, reply, options, unknown) => {
    const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    const { agent } = await hostOn(model, [reply], {
      providers: { [model.split("/")[0]]: { options } },
    });
    await agent();
    await agent();
    expect(warn.mock.calls.map(([text]) => /no option "(.*)"/.exec(text)?.[1])).toEqual(unknown);
  },
);

it("a server that refused logprobs is not asked for them again", async () => {
  const serve = ({ logprobs }) =>
    logprobs ? rejecting("logprobs is not supported") : completion(verdict);
  const { judge, requests } = await hostOn("gemini/m", [serve]);
  for (let call = 0; call < 3; call++) await judge(polite);
  expect(requests).toHaveLength(4);
});

describe("a server that names its field `reasoning`", () => {
  const serve = ({ messages }) =>
    messages.some((it) => it.reasoning_content)
      ? rejecting("property 'reasoning_content' is unsupported")
      : completion({ reasoning: "Hmm.", tool_calls: [toolCall("c1", "search", "{}")] });

  it("gets it back under that name", async () => {
    const { agent, requests } = await hostOn("vllm/m", [serve]);
    await agent({ tools: [search], history: [searched(await agent({ tools: [search] }))] });
    expect(requests.map(({ body }) => body.messages[2]?.reasoning)).toEqual([undefined, "Hmm."]);
  });

  it("takes a session whose memo does not say the name", async () => {
    const { agent } = await hostOn("vllm/m", [serve]);
    const memo = { parts: [{ type: "reasoning", text: "Hmm." }, { type: "tool-call" }] };
    const reply = await agent({ tools: [search], history: [searched({ ...calling, memo })] });
    expect(reply.toolCalls).toHaveLength(1);
  });
});

describe("a failure", () => {
  const raw = JSON.stringify({ error: { message: "prompt is too long" } });
  const delay = (retryDelay) => [
    { error: { message: "Quota.", details: [{ "@type": "QuotaFailure" }, { retryDelay }] } },
  ];

  it.each([
    [
      400,
      { error: { message: "Provider returned error", metadata: { raw } } },
      "context_overflow",
      /too long/,
    ],
    [
      403,
      { error: { message: "Input was flagged", metadata: { reasons: ["violence"] } } },
      "refused",
      /violence/,
    ],
    [403, { error: { message: "Not available in your region" } }, "provider_error", /region/],
    [403, { error: { message: "The security token is invalid" } }, "bad_key", /OPENROUTER_API_KEY/],
    [
      429,
      { error: { message: "Request too large for tokens per min" } },
      "rate_limited",
      /too large/,
    ],
    [429, delay("86400s"), "rate_limited", /wait of 1,?440 minutes/],
  ])("with %i and %j is %s, says why, and is final", async (status, body, code, why) => {
    const { agent } = await hostOn("openrouter/m", [failing(status, body)]);
    await expect(agent()).rejects.toMatchObject({
      code,
      message: expect.stringMatching(why),
      options: { retryable: false },
    });
  });

  it("has the delay that Gemini gives in the body", async () => {
    const { agent } = await hostOn("gemini/m", [failing(429, delay("1.5s"))]);
    await expect(agent()).rejects.toMatchObject({
      options: { retryable: true, retryAfterMs: 1500 },
    });
  });
});

it.each([
  ["vllm/m", completion(verdict)],
  ["typesafe", { answers: { polite: { type: "noul", noul: 0.9 } } }],
])("%s gets no half of a surrogate pair", async (model, reply) => {
  const { agent, judge, requests } = await hostOn(model, [reply]);
  const cut = "😀😀".slice(0, 3);
  await judge({ polite: { type: "noul", instructions: cut } }, { state: { cut } });
  if (model !== "typesafe")
    await agent({
      instructions: cut,
      state: cut,
      tools: [search],
      history: [searched(calling, { cut })],
    });
  for (const { body } of requests) {
    expect(JSON.stringify(body)).toContain("😀\uFFFD");
    expect(JSON.stringify(body)).not.toMatch(/ud83d/i);
  }
});
