// A map of 200 agent calls against a server on loopback that accepts 40 requests in any 3 seconds.
// Usage: node bench/rate-limit.mjs [--concurrency 8] [--fixed-window] [--no-retry-after]
import { once } from "node:events";
import { createServer } from "node:http";
import { parseArgs } from "node:util";
import { openHost } from "../dist/adapters/index.js";
import { parse, run } from "../dist/index.js";

const [ITEMS, QUOTA, PERIOD_MS] = [200, 40, 3000];
const { values: flags } = parseArgs({
  options: {
    concurrency: { type: "string", default: "8" },
    "fixed-window": { type: "boolean" },
    "no-retry-after": { type: "boolean" },
  },
});
const concurrency = Number(flags.concurrency);
const accepted = [];
const refused = [];

/** How long it is until a request would be accepted. */
function waitAt(now) {
  if (!flags["fixed-window"]) return (accepted.at(-QUOTA) ?? -PERIOD_MS) + PERIOD_MS - now;
  const sinceStart = (now - (accepted[0] ?? now)) % PERIOD_MS;
  return accepted.at(-QUOTA) >= Math.floor(now - sinceStart) ? PERIOD_MS - sinceStart : 0;
}

const server = createServer((request, response) => {
  request.resume();
  response.setHeader("content-type", "application/json");
  const now = performance.now();
  const wait = waitAt(now);
  if (wait > 0) {
    refused.push(now);
    if (!flags["no-retry-after"]) response.setHeader("retry-after", Math.ceil(wait / 1000));
    response.writeHead(429).end("{}");
    return;
  }
  accepted.push(now);
  const message = { role: "assistant", content: "Done." };
  response.end(JSON.stringify({ choices: [{ message, finish_reason: "stop" }] }));
});
await once(server.listen(0, "127.0.0.1"), "listening");

const env = { VLLM_BASE_URL: `http://127.0.0.1:${server.address().port}` };
const host = await openHost({ env, models: { agent: "vllm/m" } });
const body = { node: "agent", label: "one", instructions: "Do it.", state: {} };
const steps = [{ node: "map", label: "all", items: "{items}", concurrency, body }];
const workflow = await parse({ version: 1, name: "limited", steps });
const { status } = await run(workflow, { items: Array(ITEMS).fill(0) }, { host });
const tookMs = performance.now() - accepted[0];
server.close();
server.closeAllConnections();

const idealMs = (ITEMS / QUOTA - 1) * PERIOD_MS;
const later = refused.filter((at) => at > accepted[QUOTA]).length;
console.log(
  `${status} in ${(tookMs / 1000).toFixed(1)} s from the first request, ${(tookMs / idealMs).toFixed(2)} times the ideal.`,
  `${refused.length - later} refusals began the first pause, and ${later} came later.`,
);
