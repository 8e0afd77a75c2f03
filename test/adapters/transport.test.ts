import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { openHost } from "../../src/adapters/index.js";
import { agentNode, runSteps } from "../support/workflows.js";
import { agentRequest, chunk, completion, hostOn, modelServer, streaming } from "./model-server.js";

/** Stands in for the way that no proxy is on. */
function stubDirectFetch() {
  const direct = vi.fn(async () => Response.json(completion("Direct.")));
  vi.stubGlobal("fetch", direct);
  onTestFinished(() => vi.unstubAllGlobals());
  return direct;
}

async function ask(baseUrl, env) {
  const { agent } = await openHost({
    config: { providers: { lab: { baseUrl } } },
    env,
    models: { agent: "lab/m" },
  });
  return (await agent(agentRequest())).value;
}

describe("a proxy", () => {
  it.each([
    ["http://models.corp.test", undefined, "Proxied."],
    ["http://models.corp.test", "other.test, orp.test,corp.test:8080", "Proxied."],
    ["http://models.corp.test", "other.test, corp.test", "Direct."],
    ["http://models.corp.test", ".CORP.test:80", "Direct."],
    ["http://models.corp.test", "*", "Direct."],
    ["http://127.0.0.1:8000", undefined, "Direct."],
  ])("for %s, with NO_PROXY=%s: %s", async (baseUrl, NO_PROXY, answer) => {
    stubDirectFetch();
    const { url } = await modelServer(completion("Proxied."));
    expect(await ask(baseUrl, { HTTP_PROXY: url, NO_PROXY })).toBe(answer);
  });

  it("is asked for a tunnel for HTTPS, with its password, which no message repeats", async () => {
    stubDirectFetch();
    const asked = [];
    const proxy = createServer().on("connect", ({ url, headers }, socket) => {
      asked.push([url, headers["proxy-authorization"]]);
      socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void proxy.close());
    const https_proxy = `ada:hunter22@127.0.0.1:${proxy.address().port}`;
    const error = await ask("https://models.corp.test", { https_proxy }).catch((thrown) => thrown);
    expect(asked).toEqual([["models.corp.test:443", `Basic ${btoa("ada:hunter22")}`]]);
    expect([error.code, error.message]).toEqual([
      "provider_unavailable",
      expect.stringMatching(/proxy.*403/i),
    ]);
    expect(error.message).not.toContain("hunter22");
  });
});

describe("a timeout", () => {
  it("of a provider cuts a reply that never ends", async () => {
    const { agent } = await hostOn("vllm/m", [streaming([chunk("Hel")], null)], {
      providers: { vllm: { timeout: "200ms" } },
    });
    await expect(agent({ onDelta() {} })).rejects.toMatchObject({
      code: "provider_unavailable",
      message: expect.stringContaining("within 0.2 s"),
    });
  });

  it("of over five minutes is not left to Node's fetch, which would give up sooner", async () => {
    const direct = stubDirectFetch();
    const { host } = await hostOn("vllm/m", [completion("Patient.")]);
    const { state } = await runSteps(
      [agentNode("long", { timeout: "1h" }), agentNode("short", { timeout: "1m" })],
      { host },
    );
    expect([state.long, state.short, direct.mock.calls.length]).toEqual(["Patient.", "Direct.", 1]);
  });
});
