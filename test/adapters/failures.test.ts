import { describe, expect, it } from "vitest";
import { completion, failing, hostOn, KEY, message, toolCall } from "./model-server.js";

const polite = { polite: { type: "noul", instructions: "Is it polite?" } };
const error = (text, more) => ({ error: { message: text, ...more } });

async function failureOf(model, response, config) {
  const { agent, judge, requests } = await hostOn(model, [response], config);
  const thrown = await (model === "typesafe" ? judge(polite) : agent()).then(
    (reply) => expect.unreachable(JSON.stringify(reply)),
    (thrown) => thrown,
  );
  // Retrying is the runtime's job.
  expect(requests).toHaveLength(1);
  return { code: thrown.code, message: thrown.message, ...thrown.options };
}

describe.each(["openai/gpt-4.1", "anthropic/claude-sonnet-4-5", "vllm/m", "typesafe"])(
  "%s",
  (model) => {
    it.each([
      [401, error("Invalid key"), "bad_key", false],
      [400, [error("API key not valid. Please pass a valid API key.")], "bad_key", false],
      [400, error("Too long", { code: "context_length_exceeded" }), "context_overflow", false],
      [400, error("prompt is too long: 300000 tokens"), "context_overflow", false],
      [404, error("No such model"), "provider_error", false],
      [429, error("Slow down"), "rate_limited", true],
      [429, error("Pay up", { code: "insufficient_quota" }), "provider_error", false],
      [500, "<html>Oops</html>", "provider_unavailable", true],
      [529, error("Overloaded"), "provider_unavailable", true],
      [200, "<html>Welcome</html>", "invalid_reply", undefined],
    ])("answering %i with %j fails with %s", async (status, body, code, retryable) => {
      const failure = await failureOf(model, failing(status, body));
      expect([failure.code, failure.retryable]).toEqual([code, retryable]);
    });

    it("passes on how long to wait", async () => {
      const waitFor = async (headers) =>
        (await failureOf(model, failing(429, {}, headers))).retryAfterMs;
      expect(await waitFor({ "retry-after": "7" })).toBe(7000);
      expect(await waitFor({ "retry-after": "7", "retry-after-ms": "250" })).toBe(250);
      expect(
        await waitFor({ "retry-after": new Date(Date.now() + 3_600_000).toUTCString() }),
      ).toBeGreaterThan(3_500_000);
      expect(await waitFor({ "retry-after": "soon" })).toBeUndefined();
      expect(await waitFor({})).toBeUndefined();
    });

    it("never repeats a key that the server echoes, even where the message is cut", async () => {
      for (const body of [
        error(`Bad key ${KEY}`),
        `${"x".repeat(490)}${KEY}`,
        { odd: `${"x".repeat(180)}${KEY}` },
      ]) {
        const failure = await failureOf(model, failing(401, body));
        expect(failure.message).toMatch(/Check \w+_API_KEY/);
        expect(failure.message).not.toContain(KEY.slice(0, 7));
      }
    });

    it("takes a dropped connection for a passing fault", async () => {
      const failure = await failureOf(model, (_, response) => void response.destroy());
      expect(failure).toMatchObject({ code: "provider_unavailable", retryable: true });
    });

    it("stops at the signal, with the signal's reason", async () => {
      const controller = new AbortController();
      const hang = () => new Promise(() => controller.abort("cancelled"));
      const { judge } = await hostOn(model, [hang]);
      await expect(judge(polite, { signal: controller.signal })).rejects.toBe("cancelled");
    });
  },
);

describe("a response of 200", () => {
  const usage = { inputTokens: 100, outputTokens: 20 };
  const cutCall = completion(
    { tool_calls: [toolCall("c1", "pay", '{"amount":1')] },
    { finish_reason: "length" },
  );

  it.each([
    ["openai/m", completion("Half a", { finish_reason: "length" }), "truncated", false],
    ["vllm/m", cutCall, "truncated", false],
    ["anthropic/m", message("Half a", "max_tokens"), "truncated", false],
    ["anthropic/m", message("Half a", "model_context_window_exceeded"), "context_overflow", false],
    ["openai/m", completion({ content: null, refusal: "I cannot." }), "refused", false],
    ["vllm/m", completion("", { finish_reason: "content_filter" }), "refused", false],
    ["anthropic/m", message([], "refusal"), "refused", false],
    ["openai/m", completion(" \n"), "empty_reply", undefined],
    ["vllm/m", completion("<think>Hmm.</think>"), "empty_reply", undefined],
    ["anthropic/m", message([]), "empty_reply", undefined],
    [
      "openrouter/m",
      completion("Half a", { finish_reason: "error" }),
      "provider_unavailable",
      true,
    ],
  ])(
    "from %s can still be a failure that was paid for (%#)",
    async (model, response, code, retryable) => {
      const failure = await failureOf(model, response);
      expect([failure.code, failure.retryable, failure.usage]).toEqual([code, retryable, usage]);
    },
  );

  it.each([
    [`The key ${KEY} is, and is, and`, "The key ${OPENAI_API_KEY} is, and is, and"],
    [`The key: ${KEY.slice(0, -2)}`, "The key: "],
    ["<think>Hmm", undefined],
  ])("that was cut off is kept for a person to read, without keys (%#)", async (text, kept) => {
    const failure = await failureOf("openai/m", completion(text, { finish_reason: "length" }));
    expect([failure.code, failure.rejected]).toEqual(["truncated", kept]);
  });

  it.each(["openai/m", "vllm/m"])("from %s with no choices is an empty reply", async (model) => {
    expect((await failureOf(model, { choices: [] })).code).toBe("empty_reply");
  });

  it("names the limit to raise when it is cut off", async () => {
    const failure = await failureOf("vllm/m", cutCall, {
      providers: { vllm: { maxOutputTokens: 20 } },
    });
    expect(failure.message).toContain("maxOutputTokens, which is 20");
  });

  it("that holds an upstream error is that error", async () => {
    const failure = await failureOf("openrouter/m", error("Slow down", { code: 429 }));
    expect(failure).toMatchObject({ code: "rate_limited", retryable: true });
  });

  it("loses the key if it repeats it", async () => {
    const { agent } = await hostOn("openai/m", [completion(`Your key is ${KEY}.`)]);
    expect((await agent()).value).toBe("Your key is ${OPENAI_API_KEY}.");
  });
});
