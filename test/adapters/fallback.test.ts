import { describe, expect, it } from "vitest";
import { agentNode, runSteps } from "../support/workflows.js";
import {
  chunk,
  chunks,
  completion,
  failing,
  hostOn,
  message,
  rejecting,
  search,
  searched,
  streaming,
} from "./model-server.js";

const answering = (name) => ({ ...completion("Hello."), model: name });
const models = (requests) => requests.map(({ body }) => body.model);

function listOn(first, second = answering("b"), config = {}) {
  const serve = (body, response) => {
    const step = body.model === "a" ? first : second;
    return typeof step === "function" ? step(body, response) : step;
  };
  return hostOn("smart", [serve], {
    aliases: { smart: ["vllm/a", "spare"], spare: "openai/b" },
    ...config,
  });
}

describe("a list of models", () => {
  it.each([
    ["is overloaded", rejecting("Overloaded", 529)],
    ["is rate limited", failing(429, {}, { "retry-after": "60" })],
    ["asks for a wait of a day", failing(429, {}, { "retry-after": "86400" })],
    ["drops the connection", (_, response) => void response.destroy()],
    ["outlasts its timeout", () => new Promise(() => {})],
  ])("goes to the next when one %s, and stays there for a while", async (how, failure) => {
    const timeout = how.includes("timeout") ? "300ms" : undefined;
    const { agent, requests } = await listOn(failure, undefined, {
      providers: { vllm: { timeout } },
    });
    expect([(await agent()).model, (await agent()).model]).toEqual(["b", "b"]);
    expect(models(requests).filter((name) => name === "a").length).toBeLessThanOrEqual(1);
  });

  it.each([
    ["refused", completion("", { finish_reason: "content_filter" })],
    ["provider_error", rejecting("No such field")],
    ["bad_key", rejecting("Bad key", 401)],
    ["context_overflow", rejecting("prompt is too long")],
  ])("stops at %s", async (code, failure) => {
    const { agent, requests } = await listOn(failure);
    await expect(agent()).rejects.toMatchObject({ code });
    expect(models(requests)).toEqual(["a"]);
  });

  it("goes at once to another model of a provider that has asked the first to wait", async () => {
    const aliases = { smart: ["vllm/a", "vllm/b"] };
    const { agent } = await listOn(failing(429, {}, { "retry-after": "60" }), undefined, {
      aliases,
    });
    expect((await agent()).model).toBe("b");
  });

  it("names every model when all fail, and can be tried again", async () => {
    const { agent } = await listOn(
      rejecting("Down", 503),
      failing(429, {}, { "retry-after": "86400" }),
    );
    await expect(agent()).rejects.toMatchObject({
      code: "provider_unavailable",
      message: expect.stringMatching(/vllm\/a.*openai\/b/),
      options: { retryable: true },
    });
  });

  it("begins a new attempt if the failed model's text was shown", async () => {
    const { host } = await listOn(streaming([chunk("Hal")]), streaming(chunks("Whole.")));
    const { state, events } = await runSteps([agentNode("write", { retry: { attempts: 1 } })], {
      host,
    });
    const deltas = events.filter(({ type }) => type === "call.delta");
    expect(deltas.map(({ attempt, text }) => [attempt, text])).toEqual([
      [1, "Hal"],
      [2, "Whole."],
    ]);
    expect(state.write).toBe("Whole.");
  });

  it("lets Anthropic take over a session that another provider began", async () => {
    const serve = ({ model }) => (model === "a" ? rejecting("Down", 503) : message("Done."));
    const { agent, requests } = await hostOn("smart", [serve], {
      aliases: { smart: ["vllm/a", "anthropic/b"] },
    });
    const memo = { parts: [{ type: "reasoning", text: "Hmm." }, { type: "tool-call" }] };
    const history = [
      searched({ toolCalls: [{ id: "functions.search:0", name: "search", args: {} }], memo }),
    ];
    expect((await agent({ tools: [search], history })).value).toBe("Done.");
    expect(requests[1].body.messages[1].content).toEqual([
      { type: "tool_use", id: "functions_search_0", name: "search", input: {} },
    ]);
  });

  it.each([
    [{ smart: ["vllm/a", "opnai/b"] }, /unknown provider "opnai"/],
    [{ smart: ["vllm/a", "other"], other: ["smart"] }, /leads back to itself/],
    [{ smart: ["vllm/a", "typesafe"] }, /can only judge/],
  ])("is refused before any call if it is %j", async (aliases, problem) => {
    const { host } = await hostOn("smart", [], { aliases });
    expect(() => host.resolveModel("agent")).toThrow(problem);
  });
});
