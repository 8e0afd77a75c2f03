import { crc32 } from "node:zlib";
import { describe, expect, it } from "vitest";
import { checkInstalled } from "../../src/adapters/optional-package.js";
import {
  completion,
  failing,
  hostOn,
  KEY,
  message,
  outputMessage,
  rejecting,
  response,
  search,
  searched,
  streaming,
} from "./model-server.js";

const out = { type: "object", required: ["title"], properties: { title: { type: "string" } } };
const polite = { polite: { type: "noul", instructions: "Is it polite?" } };

const gemini = (...parts) => ({
  candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }],
  usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 20, thoughtsTokenCount: 30 },
});

const converse = (content, stopReason = "end_turn") => ({
  output: { message: { role: "assistant", content } },
  stopReason,
  usage: { inputTokens: 100, outputTokens: 20, totalTokens: 170, cacheReadInputTokens: 50 },
});

/** One frame of AWS's binary event stream. */
function frame([type, payload]) {
  const word = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const header = (name, value) =>
    Buffer.from(
      `${String.fromCharCode(name.length)}${name}\x07\0${String.fromCharCode(value.length)}${value}`,
    );
  const headers = Buffer.concat([header(":message-type", "event"), header(":event-type", type)]);
  const body = Buffer.from(JSON.stringify(payload));
  const lengths = Buffer.concat([word(headers.length + body.length + 16), word(headers.length)]);
  const whole = Buffer.concat([lengths, word(crc32(lengths)), headers, body]);
  return Buffer.concat([whole, word(crc32(whole))]);
}

describe("Azure", () => {
  const withKey = (url) => ({ AZURE_BASE_URL: url, AZURE_API_KEY: KEY });

  it("is called on its v1 API with its own header, and priced by the model behind the deployment", async () => {
    const said = { ...response(outputMessage("m", '{"title":"Tea"}')), model: "gpt-4.1" };
    const { agent, requests } = await hostOn("azure/prod", [said], {}, withKey);
    expect(await agent({ out, tools: [search] })).toMatchObject({
      value: { title: "Tea" },
      usage: { costUsd: 0.00036 },
    });
    expect(requests[0]).toMatchObject({
      path: "/openai/v1/responses",
      headers: { "api-key": KEY },
      body: {
        model: "prod",
        store: false,
        tools: [{ strict: false }],
        text: { format: { strict: true } },
      },
    });
  });

  it("is asked for encrypted reasoning until a deployment says that it has none", async () => {
    const serve = ({ include = [] }) =>
      include.includes("reasoning.encrypted_content")
        ? rejecting("Encrypted content is not supported with this model.")
        : response(outputMessage("m", "Hi."));
    const { agent, requests } = await hostOn("azure/prod", [serve], {}, withKey);
    expect([(await agent()).value, (await agent()).value]).toEqual(["Hi.", "Hi."]);
    expect(requests).toHaveLength(3);
  });

  it("judges by its logprobs", async () => {
    const entry = (token, chance = 1) => ({ token, logprob: Math.log(chance), top_logprobs: [] });
    const logprobs = [
      entry('{"polite":{"answer":'),
      { ...entry("true", 0.75), top_logprobs: [entry("true", 0.75), entry("false", 0.25)] },
      entry(',"probability":1}}'),
    ];
    const said = outputMessage("m", logprobs.map(({ token }) => token).join(""));
    said.content[0].logprobs = logprobs;
    const { judge } = await hostOn("azure/prod", [response(said)], {}, withKey);
    expect((await judge(polite)).answers.polite.noul).toBe(0.75);
  });

  it("leaves its name to a provider that a config defines", async () => {
    const providers = { azure: { baseUrl: "${LAB}" } };
    const { agent, requests } = await hostOn(
      "azure/m",
      [completion("Hi.")],
      { providers },
      (url) => ({ LAB: url }),
    );
    expect([(await agent()).value, requests[0].path]).toEqual(["Hi.", "/v1/chat/completions"]);
  });
});

describe("Gemini's own API", () => {
  it("gets its thought signatures back, and has its thinking counted", async () => {
    const calling = {
      functionCall: { name: "search", args: { query: "tea" } },
      thoughtSignature: "signed",
    };
    const { agent, requests } = await hostOn("google/gemini-2.5-pro", [
      gemini(calling),
      streaming([gemini({ text: "Done." })]),
    ]);
    const first = await agent({ tools: [search] });
    expect(first.usage).toEqual({ inputTokens: 100, outputTokens: 50, costUsd: 0.000625 });
    const deltas = [];
    await agent({
      tools: [search],
      history: [searched(first)],
      onDelta: ({ text }) => deltas.push(text),
    });
    expect(deltas).toEqual(["Done."]);
    expect(requests[0]).toMatchObject({
      path: "/v1beta/models/gemini-2.5-pro:generateContent",
      headers: { "x-goog-api-key": KEY },
    });
    expect(requests[1].body.contents[1].parts).toMatchObject([calling]);
  });

  it("judges", async () => {
    const { judge } = await hostOn("google/m", [
      gemini({ text: '{"polite":{"answer":true,"probability":0.9}}' }),
    ]);
    expect((await judge(polite)).answers.polite.noul).toBe(0.9);
  });

  const blocked = {
    promptFeedback: { blockReason: "PROHIBITED_CONTENT" },
    usageMetadata: { promptTokenCount: 100 },
  };

  it.each([
    ["a whole reply", blocked, undefined],
    ["a stream", streaming([blocked]), () => {}],
  ])("has refused a prompt that it blocks in %s", async (_, reply, onDelta) => {
    const { agent } = await hostOn("google/m", [reply]);
    await expect(agent({ onDelta })).rejects.toMatchObject({ code: "refused" });
  });

  it("fails a stream that has no finish reason", async () => {
    const { agent } = await hostOn("google/m", [
      streaming([{ candidates: [{ content: { parts: [{ text: "Hal" }] } }] }]),
    ]);
    await expect(agent({ onDelta() {} })).rejects.toMatchObject({ code: "provider_unavailable" });
  });
});

describe("Vertex", () => {
  const account = (url) => ({
    GOOGLE_VERTEX_BASE_URL: url,
    GOOGLE_VERTEX_PROJECT: "p",
    GOOGLE_VERTEX_ACCESS_TOKEN: KEY,
  });

  it.each([
    [
      "gemini-2.5-pro",
      gemini({ text: "Hi." }),
      (url) => ({ GOOGLE_VERTEX_BASE_URL: url, GOOGLE_VERTEX_API_KEY: KEY }),
      { "x-goog-api-key": KEY },
    ],
    ["gemini-2.5-pro", gemini({ text: "Hi." }), account, { authorization: `Bearer ${KEY}` }],
    ["claude-sonnet-5-5", message("Hi."), account, { authorization: `Bearer ${KEY}` }],
  ])("serves %s (%#)", async (model, reply, variables, headers) => {
    const { agent, requests } = await hostOn(`vertex/${model}`, [reply], {}, variables);
    expect(await agent()).toMatchObject({ value: "Hi.", usage: { costUsd: expect.any(Number) } });
    expect(requests).toMatchObject([{ path: expect.stringContaining(model), headers }]);
  });

  it("signs in to the project of its config, although an API key is set", async () => {
    const config = { providers: { vertex: { project: "p", region: "europe-west4" } } };
    const variables = (url) => ({ ...account(url), GOOGLE_VERTEX_API_KEY: "another-key-123" });
    const reply = gemini({ text: "Hi." });
    const { agent, requests } = await hostOn("vertex/gemini-2.5-pro", [reply], config, variables);
    await agent();
    expect(requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
    expect(requests[0].headers).not.toHaveProperty("x-goog-api-key");
  });
});

describe("Bedrock", () => {
  const model = "bedrock/us.anthropic.claude-sonnet-4-5-20250929-v1:0";
  const withKey = (url) => ({ BEDROCK_BASE_URL: url, AWS_BEARER_TOKEN_BEDROCK: KEY });

  it("is signed for with AWS credentials, and asked to cache Claude's prompt", async () => {
    const said = converse(
      [{ toolUse: { toolUseId: "t1", name: "search", input: { query: "tea" } } }],
      "tool_use",
    );
    const account = (url) => ({
      BEDROCK_BASE_URL: url,
      AWS_REGION: "eu-west-1",
      AWS_ACCESS_KEY_ID: "AKID",
      AWS_SECRET_ACCESS_KEY: KEY,
    });
    const { agent, requests } = await hostOn(model, [said], {}, account);
    expect(await agent({ tools: [search] })).toMatchObject({
      toolCalls: [{ name: "search", args: { query: "tea" } }],
      usage: { inputTokens: 150, cachedInputTokens: 50, costUsd: expect.any(Number) },
    });
    const [{ headers, body }] = requests;
    expect(headers.authorization).toMatch(
      /^AWS4-HMAC-SHA256 Credential=AKID\/\d+\/eu-west-1\/bedrock/,
    );
    expect(body.system.at(-1)).toEqual({ cachePoint: { type: "default" } });
  });

  it.each([model, "bedrock/amazon.nova-pro-v1:0"])("judges with %s", async (name) => {
    const input = { polite: { answer: true, probability: 0.9 } };
    const serve = ({ toolConfig }) =>
      toolConfig
        ? converse([{ toolUse: { toolUseId: "t1", name: "json", input } }], "tool_use")
        : converse([{ text: JSON.stringify(input) }]);
    const { judge } = await hostOn(name, [serve], {}, withKey);
    expect((await judge(polite)).answers.polite.noul).toBe(0.9);
  });

  it.each([
    [converse([{ text: "Blocked." }], "guardrail_intervened"), "refused"],
    [converse([{ text: "Hal" }], "max_tokens"), "truncated"],
    [failing(400, { message: "Input is too long for requested model." }), "context_overflow"],
    [failing(403, { message: "The security token included in the request is expired" }), "bad_key"],
    [failing(403, { message: "You don't have access to the model." }), "provider_error"],
  ])("has its failures told apart (%#)", async (reply, code) => {
    const { agent } = await hostOn(model, [reply], {}, withKey);
    await expect(agent()).rejects.toMatchObject({ code });
  });

  it("streams with an API key, and fails if the stream stops short", async () => {
    const events = [
      ["contentBlockDelta", { contentBlockIndex: 0, delta: { text: "Hi." } }],
      ["contentBlockStop", { contentBlockIndex: 0 }],
      ["messageStop", { stopReason: "end_turn" }],
      ["metadata", { usage: { inputTokens: 1, outputTokens: 2, totalTokens: 3 } }],
    ];
    const sending = (count) => (_, response) => {
      response.writeHead(200, { "content-type": "application/vnd.amazon.eventstream" });
      response.end(Buffer.concat(events.slice(0, count).map(frame)));
    };
    const { agent, requests } = await hostOn(model, [sending(4), sending(1)], {}, withKey);
    expect(await agent({ onDelta() {} })).toMatchObject({
      value: "Hi.",
      usage: { outputTokens: 2 },
    });
    expect(requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
    await expect(agent({ onDelta() {} })).rejects.toMatchObject({ code: "provider_unavailable" });
  });
});

it.each([
  ["azure/m", { AZURE_API_KEY: KEY }, /AZURE_RESOURCE_NAME/],
  ["azure/m", { AZURE_RESOURCE_NAME: "r" }, /AZURE_API_KEY/],
  ["azure/m", { AZURE_RESOURCE_NAME: "https://r.openai.azure.com" }, /only the resource's name/],
  ["bedrock/m", {}, /AWS_REGION/],
  ["bedrock/m", { AWS_REGION: "eu-west-1" }, /AWS_ACCESS_KEY_ID/],
  ["vertex/m", {}, /GOOGLE_VERTEX_PROJECT/],
])("%s with only %j is refused before any call", async (model, variables, advice) => {
  const { host } = await hostOn(model, [], {}, () => variables);
  expect(() => host.resolveModel("agent")).toThrow(advice);
});

it("a provider whose package is missing gives the command that installs it", () => {
  const missing = () => checkInstalled("@ai-sdk/absent@3", "The model m");
  expect(missing).toThrow("npm install @ai-sdk/absent@3");
});
