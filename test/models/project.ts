// A project whose model is a trained one on a local server, and what its runs must hold to.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request as send } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { docket, folder, ROOT } from "../support/cli.js";
import { download, NotServed } from "./download.mjs";
import { MODEL, startLlama, startOllama } from "./trained-model.mjs";

/** The failures that a weak model causes. Any other is Docket's or the server's. */
const MODEL_FAILURES = ["truncated", "invalid_output", "max_turns", "reviews_exhausted"];
const EXIT_CODES = { complete: 0, failed: 1, escalated: 3 };

export const SETTINGS = { temperature: 0, maxOutputTokens: 150 };

/** Downloads the model. If it cannot, it says so loudly and gives true. */
export async function isUnavailable(repository) {
  try {
    await download(repository);
    return false;
  } catch (error) {
    if (!(error instanceof NotServed)) throw error;
    const bar = "!".repeat(80);
    process.stderr.write(`\n${bar}\nSKIPPED, with all its tests: ${error.message}\n${bar}\n`);
    return true;
  }
}

/** Both servers by their provider's name, for the length of the suite that calls this. */
export function useServers(repository, options) {
  const servers = {};
  beforeAll(async () => {
    servers.ollama = await startOllama(repository);
    servers["llama.cpp"] = await startLlama(servers.ollama.gguf, options);
  });
  afterAll(() => Promise.all(Object.values(servers).map((server) => server.stop())));
  return servers;
}

/** Passes requests on to `url`, and keeps their bodies. */
export async function watch(url) {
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

export async function project(servers, provider, files = {}, settings = {}) {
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

export const flow = (...steps) => ({ "flow.json": { version: 1, name: "flow", steps } });
export const agent = (label, instructions, fields = {}) => ({
  node: "agent",
  label,
  instructions,
  state: ["text"],
  ...fields,
});

export function expectValidEnding(ran) {
  const { status, error } = ran.json();
  if (status === "failed") expect(MODEL_FAILURES, error.message).toContain(error.code);
  expect(ran.code).toBe(EXIT_CODES[status]);
}

export async function expectReplay({ cli, requests }) {
  const made = requests.length;
  expect(await cli("record", "last", "-o", "live.scenarios.yaml")).toMatchObject({ code: 0 });
  const replayed = await cli("test", "live.scenarios.yaml", "--json");
  expect(replayed.json()).toMatchObject({ passed: 1, failed: 0 });
  expect(requests).toHaveLength(made);
}

export const REFUND = "text=The kettle arrived broken. I want my money back.";

export function readmeWorkflow() {
  const [, text] = /```yaml\n(.*?)```/s.exec(readFileSync(join(ROOT, "README.md"), "utf8"));
  return { "refund.yaml": text };
}
