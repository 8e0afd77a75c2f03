import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { openHost } from "../../src/adapters/index.js";
import { docket, folder, ROOT } from "../support/cli.js";
import { agentNode, document, runSteps } from "../support/workflows.js";
import {
  addressesAt,
  agentRequest,
  completion,
  failing,
  hostOn,
  KEY,
  message,
  modelServer,
} from "./model-server.js";

describe("a model's name", () => {
  const env = { OPENAI_API_KEY: KEY, TYPESAFE_API_KEY: KEY };
  const resolver = async (config, options) =>
    (await openHost({ config, env, ...options })).resolveModel;

  it("goes through defaults and aliases", async () => {
    const aliases = JSON.parse('{"fast":"openai/mini","__proto__":"fast"}');
    const resolve = await resolver({ aliases, models: { agent: "fast", judge: "typesafe" } });
    expect(resolve("agent", undefined)).toBe("openai/mini");
    expect(resolve("agent", "__proto__")).toBe("openai/mini");
    expect(resolve("judge", undefined)).toBe("typesafe/jev-latest");
    expect(resolve("judge", "vllm/Qwen/Qwen3-8B")).toBe("vllm/Qwen/Qwen3-8B");
  });

  it("for a judge is the config's, else the agents', else Jev", async () => {
    const judgeOf = async (models, agent) =>
      (await resolver({ models }, { models: { agent } }))("judge");
    expect(await judgeOf({ agent: "vllm/a", judge: "vllm/j" }, "vllm/run")).toBe("vllm/j");
    expect(await judgeOf({ agent: "vllm/a" }, "vllm/run")).toBe("vllm/run");
    expect(await judgeOf({ agent: "vllm/a" })).toBe("vllm/a");
    expect(await judgeOf({})).toBe("typesafe/jev-latest");
  });

  it.each([
    [undefined, /Pass --model/],
    ["smart", /aliases: \{ smart: <provider>\/<model> \}/],
    ["constructor/x", /unknown provider "constructor"/],
    ["anthropic/x", /Set ANTHROPIC_API_KEY/],
    ["typesafe", /can only judge/],
    ["keyed/x", /Set LAB_KEY/],
    ["bare/x", /must start with http/],
    ["unset/x", /needs LAB_URL/],
  ])("such as %s is refused with what to set", async (model, advice) => {
    const providers = {
      keyed: { baseUrl: "http://lab.invalid", apiKeyEnv: "LAB_KEY" },
      bare: { baseUrl: "lab.invalid:8080" },
      unset: { baseUrl: "${LAB_URL}" },
    };
    const resolve = await resolver({ providers });
    expect(() => resolve("agent", model)).toThrow(advice);
  });
});

describe("a provider of one's own", () => {
  it.each(["openai", "openai-compatible", "anthropic"])(
    "of type %s gets its headers, and no other service's key",
    async (type) => {
      const { url, requests } = await modelServer(
        type === "anthropic" ? message("Hi.") : completion("Hi."),
      );
      const lab = {
        type,
        baseUrl: "${LAB_URL}/v1/",
        headers: { "x-team": "${TEAM}" },
        temperature: 0.5,
      };
      const env = { LAB_URL: url, TEAM: "blue", OPENAI_API_KEY: KEY, ANTHROPIC_API_KEY: KEY };
      const host = await openHost({ config: { providers: { lab } }, env });
      expect((await host.agent(agentRequest({ model: "lab/m" }))).value).toBe("Hi.");
      expect(requests[0]).toMatchObject({
        headers: { "x-team": "blue" },
        body: { temperature: 0.5 },
      });
      expect(requests[0].path).toMatch(/^\/v1\/(messages|chat\/completions)$/);
      expect(JSON.stringify(requests)).not.toContain(KEY);
    },
  );
});

describe("a key in a header", () => {
  it("is kept out of replies, while other headers' values are ordinary text", async () => {
    const headers = { "x-api-key": "written-in-0123", "x-title": "${OPENAI_BASE_URL}" };
    const echo = (_, { req }) =>
      completion(`${req.headers["x-api-key"]} ${req.headers["x-title"]}`);
    const { agent } = await hostOn("vllm/m", [echo], { providers: { vllm: { headers } } });
    expect((await agent()).value).toMatch(/^\$\{x-api-key\} http:/);
  });
});

describe("the cost of a reply", () => {
  const price = { input: 2, output: 10 };
  async function costOf(prices, response = completion("Hi.")) {
    const { agent } = await hostOn("openrouter/m", [response], {
      prices,
      aliases: { short: "openrouter/m" },
    });
    return (await agent()).usage.costUsd;
  }

  it.each(["openrouter/m", "short", "openrouter"])("comes from the price of %s", async (name) => {
    expect(await costOf({ [name]: price })).toBeCloseTo(0.0004, 10);
  });

  it("counts cached input at its own price", async () => {
    const cached = completion("Hi.", {}, { prompt_tokens_details: { cached_tokens: 50 } });
    expect(await costOf({ short: { ...price, cachedInput: 1 } }, cached)).toBeCloseTo(0.00035, 10);
  });

  it("is else the server's, or unknown", async () => {
    expect(await costOf({}, completion("Hi.", {}, { cost: 0.5 }))).toBe(0.5);
    expect(await costOf({})).toBeUndefined();
    expect(
      await costOf({ short: price }, { ...completion("Hi."), usage: undefined }),
    ).toBeUndefined();
  });
});

describe("calls", () => {
  it("wait for a slot, and leave the queue when cancelled", async () => {
    let [open, most] = [0, 0];
    async function slowly() {
      most = Math.max(most, ++open);
      await sleep(30);
      open--;
      return completion("Hi.");
    }
    const { agent, requests } = await hostOn("vllm/m", [slowly], { concurrency: 1 });
    const controller = new AbortController();
    const calls = [agent(), agent(), agent({ signal: controller.signal }), agent()];
    const settled = Promise.allSettled(calls);
    await calls[0];
    controller.abort();
    expect((await settled).map(({ status }) => status)).toEqual([
      "fulfilled",
      "fulfilled",
      "rejected",
      "fulfilled",
    ]);
    expect([most, requests.length]).toEqual([1, 3]);
  });

  it("over the rate limit are made three times in all, by the runtime alone", async () => {
    const { url, requests } = await modelServer(failing(429, {}, { "retry-after-ms": "5" }));
    const host = await openHost({ env: addressesAt(url), models: { agent: "vllm/m" } });
    const { error, events } = await runSteps([agentNode("writer")], { host });
    expect([error.code, requests.length]).toEqual(["rate_limited", 3]);
    expect(events.flatMap((event) => event.waitMs ?? [])).toEqual([5, 5]);
  });
});

describe("the command line's host", () => {
  const polite = {
    type: "object",
    properties: { polite: { type: "boolean", description: "Polite?" } },
  };
  const flow = document([
    agentNode("writer"),
    { node: "judge", label: "tone", state: ["writer"], out: polite },
  ]);
  const verdict = '{"polite":{"answer":true,"probability":0.9}}';
  const toolFlow = (...tools) =>
    document(tools.map((tool, at) => ({ node: "tool", label: `t${at}`, tool })));

  it("needs only --model and a key, which .env may hold", async () => {
    const { url, requests } = await modelServer(message("Hello."), message(verdict));
    const cwd = folder({
      "flow.json": flow,
      ".env": `\uFEFFexport ANTHROPIC_API_KEY="${KEY}"\r\nANTHROPIC_BASE_URL=overridden\r\n`,
    });
    const env = { ...addressesAt(url), ANTHROPIC_API_KEY: undefined };
    const result = await docket(["run", "flow.json", "--model", "anthropic/claude-sonnet-4-5"], {
      cwd,
      env,
    });
    expect(result.json()).toEqual({ writer: "Hello.", tone: { polite: true } });
    expect(requests.map(({ headers }) => headers["x-api-key"])).toEqual([KEY, KEY]);
  });

  it("resumes a Markdown agent's session with its signed thinking, paying for no turn twice", async () => {
    const said = [
      { type: "thinking", thinking: "", signature: "signed" },
      { type: "tool_use", id: "t1", name: "read", input: { path: "note.txt" } },
    ];
    const { url, requests } = await modelServer(
      message(said, "tool_use"),
      failing(401, `No ${KEY}`),
      message("Tea."),
    );
    const cwd = folder({
      "flow.json": document([{ node: "agent", label: "look", agent: "scout", state: {} }], {
        agents: "scout.md",
      }),
      "scout.md":
        "---\nname: scout\ndescription: Looks.\ntools: Read\nmodel: sonnet\n---\nLook around.",
      "docket.config.yaml": { aliases: { sonnet: "anthropic/claude-sonnet-4-5" } },
      "files/note.txt": "tea",
    });
    const options = { cwd, env: { ...addressesAt(url), ANTHROPIC_API_KEY: KEY } };
    const failed = await docket(["run", "flow.json", "--workspace", "files", "--json"], options);
    expect(failed.json().error.code).toBe("bad_key");
    expect(failed.stdout + failed.stderr).not.toContain(KEY);

    expect((await docket(["resume", "last"], options)).json()).toEqual({ look: "Tea." });
    expect(requests).toHaveLength(3);
    expect(requests[2].body.messages.slice(1)).toMatchObject([
      { content: said },
      { content: [{ content: "tea" }] },
    ]);
  });

  it("refuses a run before its first call if a later node's key is missing", async () => {
    const { url, requests } = await modelServer(completion("Hello."));
    const env = { ...addressesAt(url), TYPESAFE_API_KEY: "" };
    const args = ["run", "flow.json", "--model", "vllm/m", "--judge", "typesafe"];
    const { code, stderr } = await docket(args, { cwd: folder({ "flow.json": flow }), env });
    expect([code, requests.length]).toEqual([2, 0]);
    expect(stderr).toContain("TYPESAFE_API_KEY");
  });

  it("takes from the config beside the workflow whatever --host leaves out", async () => {
    const { url, requests } = await modelServer(completion(verdict));
    const print = (text) => [process.execPath, "-p", JSON.stringify(text)];
    const cwd = folder({
      "desk/flow.json": document([...flow.steps, ...toolFlow("a", "b").steps]),
      "desk/docket.config.yaml": {
        providers: { lab: { baseUrl: url } },
        models: { agent: "lab/m" },
        commands: { a: print("config"), b: print("config") },
      },
      "desk/.env": "GREETING=Hello.",
      "host.mjs":
        "export default { agent: async () => ({ value: process.env.GREETING }), tools: { a: { run: () => 'host' } } };",
    });
    const result = await docket(["run", "desk/flow.json", "--host", "host.mjs"], { cwd });
    expect(result.json()).toMatchObject({
      writer: "Hello.",
      tone: { polite: true },
      t0: "host",
      t1: { stdout: "config\n" },
    });
    expect(requests).toHaveLength(1);
  });

  it("starts only the MCP servers that a workflow needs, and stops them when its run fails", async () => {
    const fixture = join(ROOT, "test/adapters/tools/fixtures/server.mjs");
    const server = (name) => ({
      command: "sh",
      args: ["-c", `echo $$ > ${name}.pid; exec "$0" "$1"`, process.execPath, fixture],
    });
    const cwd = folder({
      "docket.config.yaml": { mcpServers: { one: server("one"), two: server("two") } },
      "local.json": toolFlow("ls"),
      "remote.json": toolFlow("mcp__one__fail"),
    });
    const started = () => ["one", "two"].filter((name) => existsSync(join(cwd, `${name}.pid`)));
    expect([(await docket(["run", "local.json"], { cwd })).code, started()]).toEqual([0, []]);
    expect([(await docket(["run", "remote.json"], { cwd })).code, started()]).toEqual([1, ["one"]]);
    expect(() => process.kill(Number(readFileSync(join(cwd, "one.pid"), "utf8")), 0)).toThrow(
      /ESRCH/,
    );
  });

  it.each([
    ["--config", "missing.yaml", /Cannot read missing.yaml/],
    ["--workspace", "flow.json", /--workspace needs a folder/],
    ["--workspace", "flow.json/inside", /--workspace needs a folder/],
    ["--host", "missing.mjs", /Cannot load the host/],
  ])("refuses %s %s", async (flag, value, problem) => {
    const cwd = folder({ "flow.json": toolFlow("ls") });
    const { code, stderr } = await docket(["run", "flow.json", flag, value], { cwd });
    expect([code, stderr]).toEqual([2, expect.stringMatching(problem)]);
  });
});
