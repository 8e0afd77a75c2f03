// Workflows on a trained model, served by Ollama and by llama-server. The model is too small to do
// the work well, so these assert only what must hold for any model.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request as send } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { openHost } from "../../src/adapters/index.js";
import { docket, folder, ROOT } from "../support/cli.js";
import { serveWithLlama } from "../support/local-servers.mjs";
import { download, MODEL, REPOSITORY, startOllama } from "./trained-model.mjs";

const refusal = await download();
if (refusal) {
  const bar = "!".repeat(80);
  process.stderr.write(
    `\n${bar}\nSKIPPED: no trained model ran, as ${REPOSITORY} cannot be downloaded.\n${refusal}\n${bar}\n`,
  );
}

/** The failures that a weak model causes. Any other is Docket's or the server's. */
const MODEL_FAILURES = ["truncated", "invalid_output", "max_turns", "reviews_exhausted"];
const EXIT_CODES = { complete: 0, failed: 1, escalated: 3 };

const SETTINGS = { temperature: 0, maxOutputTokens: 150 };

const servers = {};

/** Passes requests on to `url`, and keeps their bodies. */
async function watch(url) {
  const requests = [];
  const proxy = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray());
    if (request.url.endsWith("/chat/completions")) requests.push(JSON.parse(String(body)));
    const { method, headers } = request;
    send(url + request.url, { method, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    ).end(body);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => proxy.close().closeAllConnections());
  return { requests, baseUrl: `http://127.0.0.1:${proxy.address().port}` };
}

async function project(provider, files = {}, settings = {}) {
  const { requests, baseUrl } = await watch(servers[provider].url);
  const config = {
    models: { agent: `${provider}/${MODEL}` },
    providers: { [provider]: { baseUrl, ...SETTINGS, ...settings } },
    commands: { weather: { run: ["echo", "Rain in Oslo."], args: false, repeatable: true } },
  };
  const cwd = folder({ ...files, "local.json": config });
  const cli = (...args) => docket(args, { cwd });
  const live = (...args) => cli(...args, "--config", "local.json", "--json");
  async function replies() {
    const lines = (await cli("show", "last", "--jsonl")).stdout.trim().split("\n");
    return lines.flatMap((line) => JSON.parse(line).reply ?? []);
  }
  return { cli, live, replies, requests };
}

const flow = (...steps) => ({ "flow.json": { version: 1, name: "flow", steps } });
const agent = (label, instructions, fields = {}) => ({
  node: "agent",
  label,
  instructions,
  state: ["text"],
  ...fields,
});

function expectValidEnding(ran) {
  const { status, error } = ran.json();
  if (status === "failed") expect(MODEL_FAILURES, error.message).toContain(error.code);
  expect(ran.code).toBe(EXIT_CODES[status]);
}

async function expectReplay({ cli, requests }) {
  const made = requests.length;
  expect(await cli("record", "last", "-o", "live.scenarios.yaml")).toMatchObject({ code: 0 });
  const replayed = await cli("test", "live.scenarios.yaml", "--json");
  expect(replayed.json()).toMatchObject({ passed: 1, failed: 0 });
  expect(requests).toHaveLength(made);
}

/** By llama-server's tokenizer, which is apart from what either server reports. */
async function countTokens(content) {
  const body = JSON.stringify({ content, parse_special: true });
  const response = await fetch(`${servers["llama.cpp"].url}/tokenize`, { method: "POST", body });
  return (await response.json()).tokens.length;
}

describe.skipIf(refusal)("a trained model", () => {
  beforeAll(async () => {
    servers.ollama = await startOllama();
    servers["llama.cpp"] = await serveWithLlama(servers.ollama.gguf, ["--alias", MODEL]);
  });
  afterAll(() => Promise.all(Object.values(servers).map((server) => server.stop())));

  describe.each(["ollama", "llama.cpp"])("on %s", (provider) => {
    const REFUND = "text=The kettle arrived broken. I want my money back.";

    it("runs the README's workflow, whose recording replays", async () => {
      const [, text] = /```yaml\n(.*?)```/s.exec(readFileSync(join(ROOT, "README.md"), "utf8"));
      const local = await project(provider, { "refund.yaml": text });
      expectValidEnding(await local.live("run", "refund.yaml", "--set", REFUND));
      await expectReplay(local);
    });

    it("runs the starter project", async () => {
      const local = await project(provider);
      expect(await local.cli("init")).toMatchObject({ code: 0 });
      expectValidEnding(await local.live("run", "support.yaml", "--set", REFUND));
    });

    it("gives probabilities that are measured, and depend on the text", async () => {
      const properties = {
        topic: { description: "What is it about?", enum: ["refund", "delivery"], type: "string" },
        angry: { description: "Is the customer angry?", type: "boolean" },
      };
      const judge = { node: "judge", label: "triage", state: ["text"] };
      const local = await project(
        provider,
        flow({ ...judge, out: { type: "object", properties } }),
      );
      const refundShares = [];
      for (const text of ["text=Give me a refund!", "text=When is the delivery?"]) {
        expect(await local.live("run", "flow.json", "--set", text)).toMatchObject({ code: 0 });
        const [{ answers, memo }] = await local.replies();
        const { refund, delivery } = answers.topic.probabilities;
        expect(memo).toEqual({ probabilities: "logprobs" });
        expect(refund + delivery).toBeCloseTo(1, 5);
        for (const share of [refund, delivery, answers.angry.noul, 1 - answers.angry.noul]) {
          expect(share).toBeGreaterThan(0);
        }
        refundShares.push(refund);
      }
      expect(refundShares[0]).not.toBe(refundShares[1]);
    });

    it("counts the tokens that were sent and written", async () => {
      const local = await project(provider, flow(agent("say", "Answer in one word.")));
      const ran = await local.live("run", "flow.json", "--set", "text=The capital of France?");
      const turns = local.requests[0].messages.map(
        ({ role, content }) => `<|im_start|>${role}\n${content}<|im_end|>\n`,
      );
      const [{ value }] = await local.replies();
      expect(ran.json().usage).toMatchObject({
        inputTokens: await countTokens(`${turns.join("")}<|im_start|>assistant\n`),
        outputTokens: await countTokens(`${value}<|im_end|>`),
      });
    });

    it("repeats no request when it resumes", async () => {
      const out = { type: "boolean" };
      const steps = [
        agent("first", "Is it a question?", { out }),
        agent("second", "Is it long?", { out }),
      ];
      const { live, requests } = await project(provider, flow(...steps));
      const stopped = await live("run", "flow.json", "--set", REFUND, "--budget", "agentTurns=1");
      expect([stopped.json().error.code, requests.length]).toEqual(["budget_exhausted", 1]);
      const resumed = await live("resume", "last", "--budget", "agentTurns=2");
      expect(resumed.json()).toMatchObject({ status: "complete", usage: { agentTurns: 2 } });
      expect(requests.map(({ messages }) => messages[0].content.split("\n")[0])).toEqual(
        steps.map(({ instructions }) => instructions),
      );
    });

    it("runs an agent with tools", async () => {
      const fields = { tools: ["weather"], out: { type: "boolean" }, maxTurns: 3 };
      const local = await project(
        provider,
        flow(agent("raining", "Use the weather tool, then say whether it rains.", fields)),
      );
      expectValidEnding(
        await local.live("run", "flow.json", "--set", "text=Oslo", "--workspace", "."),
      );
      expect(local.requests[0].tools).toMatchObject([{ function: { name: "weather" } }]);
      await expectReplay(local);
    });

    // This model is too small to ask for a tool, so the first turn is written for it.
    it("takes a turn after a tool's result", async () => {
      const { requests, baseUrl } = await watch(servers[provider].url);
      const { agent } = await openHost({
        config: { providers: { [provider]: { baseUrl, ...SETTINGS } } },
      });
      const call = { id: "call_0", name: "weather", args: { city: "Oslo" } };
      const reply = await agent({
        model: `${provider}/${MODEL}`,
        instructions: "Say in one word what the weather is.",
        state: { city: "Oslo" },
        tools: [{ name: "weather", description: "Tells the weather." }],
        history: [
          {
            reply: { toolCalls: [call] },
            results: [{ id: call.id, name: call.name, value: "Rain." }],
          },
        ],
        signal: AbortSignal.timeout(300_000),
      }).catch((error) => error);
      expect(requests[0].messages.at(-1)).toMatchObject({ role: "tool", content: "Rain." });
      if (reply instanceof Error) expect(MODEL_FAILURES, reply.message).toContain(reply.code);
      else expect(reply.usage.outputTokens).toBeGreaterThan(0);
    });
  });

  it("refuses a state that Ollama would cut, and sends a long one that fits", async () => {
    const { requests, baseUrl } = await watch(servers.ollama.url);
    const host = await openHost({ config: { providers: { ollama: { baseUrl, ...SETTINGS } } } });
    const ask = (words) =>
      host.agent({
        model: `ollama/${MODEL}`,
        instructions: "Say whether this is a poem.",
        state: " telecommunications".repeat(words),
        out: { type: "boolean" },
        tools: [],
        history: [],
        signal: AbortSignal.timeout(300_000),
      });
    await expect(ask(20_000)).rejects.toMatchObject({ code: "context_overflow" });
    expect(requests).toEqual([]);
    expect((await ask(230)).usage.inputTokens).toBeGreaterThan(230);
  });

  // conda-forge's llama-server is built for old processors, and takes minutes over this one.
  it("runs the vendor review on ollama, and its recording replays", async () => {
    const example = (name) => join(ROOT, "examples/vendor-review", name);
    const local = await project("ollama", {}, { maxOutputTokens: 600 });
    const input = ["--input", example("input.yaml")];
    expectValidEnding(await local.live("run", example("vendor-review.yaml"), ...input));
    await expectReplay(local);
  });
});
