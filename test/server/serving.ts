// A server in this process, on a journal of its own, with workflows whose calls a test controls.
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { openStore, parse } from "../../src/index.js";
import { openRuns } from "../../src/runs/index.js";
import { startServer } from "../../src/server/server.js";
import { folder } from "../support/cli.js";
import { askNode } from "../support/sample-run.js";
import { agentNode, document } from "../support/workflows.js";

const FILE = { $ref: "#/schemas/File" };
const AMOUNT = { type: "number", maximum: 240 };

export const DOCUMENTS = {
  refund: document([askNode("approve"), agentNode("reply")], {
    name: "refund",
    schemas: { Order: { type: "object", required: ["amount"], properties: { amount: AMOUNT } } },
    input: {
      type: "object",
      required: ["order", "currency"],
      properties: { order: { $ref: "#/schemas/Order" }, currency: { default: "EUR" } },
    },
    output: {
      type: "object",
      required: ["approved"],
      properties: { approved: { type: "boolean" } },
    },
    result: { approved: "{approve}" },
  }),
  write: document([agentNode("text")], { name: "write" }),
  pay: document([{ node: "tool", label: "charge", tool: "charge", timeout: "20ms" }], {
    name: "pay",
  }),
  scan: document([askNode("signed", FILE)], {
    name: "scan",
    input: { type: "object", properties: { page: FILE } },
  }),
};

export const ORDER = { order: { amount: 20 } };

export const secretOf = (name) => `secret-of-${name}`;

/** `tokens` maps names to `{ may, workflows }`. */
export async function serving({
  tokens = {},
  agent,
  maxLiveRuns,
  home = folder(),
  ...options
} = {}) {
  const store = openStore(join(home, "store"));
  const host = {
    agent: agent ?? (async () => ({ value: "done" })),
    tools: { charge: { run: () => new Promise(() => {}) } },
  };
  const runs = await openRuns({ store, host, maxLiveRuns });
  const workflows = await Promise.all(Object.values(DOCUMENTS).map((it) => parse(it)));
  const errors: unknown[] = [];
  const server = await startServer({
    ...{ runs, workflows, journal: store, files: store, onError: (error) => errors.push(error) },
    tokens: Object.entries(tokens).map(([name, token]) => ({
      name,
      secret: secretOf(name),
      ...token,
    })),
    ...options,
  });
  async function stop() {
    await server.close();
    await runs.close();
    store.close();
  }
  onTestFinished(async () => {
    await stop();
    if (errors.length > 0) throw errors[0];
  });

  /** A client with this token. `route` is like "POST /v1/files", and an object is sent as JSON. */
  const as =
    (name?) =>
    (route, body?, headers = {}) =>
      send(server.url, route, body, {
        ...(name && { authorization: `Bearer ${secretOf(name)}` }),
        ...headers,
      });

  /** Starts a run past the server, and waits until it stops. */
  async function stopped(name, runId, input = name === "refund" ? ORDER : {}, tags?) {
    await runs.start(
      workflows.find((it) => it.name === name),
      input,
      { runId, tags },
    );
    return runs.result(runId);
  }
  return { url: server.url, server, runs, store, home, as, call: as(), stopped, stop };
}

export async function send(url, route, body?, headers = {}) {
  const [method, path] = route.split(" ");
  const isJson = body?.constructor === Object;
  const response = await fetch(new URL(path, url), {
    method,
    headers: { ...(isJson && { "content-type": "application/json" }), ...headers },
    body: isJson ? JSON.stringify(body) : body,
  });
  const text = await response.text();
  const givesJson = response.headers.get("content-type")?.startsWith("application/json");
  return {
    status: response.status,
    headers: response.headers,
    text,
    body: givesJson ? JSON.parse(text) : text,
  };
}

/** An agent whose turns end when the test says so. */
export function heldAgent() {
  const turns = [];
  const agent = (request) =>
    new Promise((resolve) =>
      turns.push({ ...request, end: (value = "done") => resolve({ value }) }),
    );
  return {
    agent,
    turn: (index = 0) => vi.waitUntil(() => turns[index], { timeout: 20_000, interval: 5 }),
  };
}

/** The events in a stream's text, each with its `id`. */
export function eventsIn(text) {
  return [...text.matchAll(/^data: (.*)\n(?:id: (.*)\n)?\n/gm)].map(([, data, id]) => ({
    ...JSON.parse(data),
    id,
  }));
}
