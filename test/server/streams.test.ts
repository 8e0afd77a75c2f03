import { once } from "node:events";
import { request } from "node:http";
import { expect, test, vi } from "vitest";
import { eventsIn, heldAgent, serving } from "./serving.js";

const WRITE = "POST /v1/workflows/write/runs";

/** Reads a stream in the background. `text` is what has come so far. */
async function open(url, signal?) {
  const response = await fetch(url, { signal });
  const stream = { status: response.status, text: "" };
  const sink = new WritableStream({
    write(chunk) {
      stream.text += chunk;
    },
  });
  stream.ended = response.body
    .pipeThrough(new TextDecoderStream())
    .pipeTo(sink)
    .catch(() => "broken");
  return stream;
}

test("deltas are live and have no id, and a reader goes on from its Last-Event-ID", async () => {
  const { agent, turn } = heldAgent();
  const { url, call } = await serving({ agent });
  await call(WRITE, { runId: "a" });
  const { onDelta, end } = await turn();
  const live = await open(`${url}v1/runs/a/events`);
  await vi.waitUntil(() => live.text.includes("call.start"), 20_000);
  onDelta({ text: "one\n\ndata: two" });
  await vi.waitUntil(() => live.text.includes("call.delta"), 20_000);
  end();
  await live.ended;
  const events = eventsIn(live.text);
  const stored = events.filter(({ type }) => type !== "call.delta");
  expect(events.filter(({ id }) => id === undefined)).toMatchObject([
    { type: "call.delta", text: "one\n\ndata: two" },
  ]);
  expect(stored.map(({ id }) => id)).toEqual(stored.map((_, index) => `${index + 1}`));
  expect(stored.at(-1)).toMatchObject({ type: "run.end", status: "complete" });

  const from = (id) => call("GET /v1/runs/a/events?after=1", undefined, { "last-event-id": id });
  expect(eventsIn((await from("2")).text)).toEqual(stored.slice(2));
  expect([(await from(stored.at(-1).id)).status, (await from("x")).status]).toEqual([204, 400]);
});

test("a reader that takes nothing holds up neither the run nor the server's stop", async () => {
  const { agent, turn } = heldAgent();
  const { url, call, server } = await serving({ agent });
  await call(WRITE, { runId: "a" });
  const { onDelta, end } = await turn();
  const [stalled] = await once(request(`${url}v1/runs/a/events`).end(), "response");
  stalled.on("error", () => {});
  for (let count = 0; count < 200; count++) {
    onDelta({ text: "word ".repeat(20_000) });
    await new Promise(setImmediate);
  }
  end();
  expect((await call("GET /v1/runs/a?wait=30")).body.status).toBe("complete");
  await server.close();
  stalled.destroy();
});

test("streams and waits share a limit, and a place is free again when its reader leaves", async () => {
  const { url, call, stopped } = await serving({ limits: { streams: 1 } });
  await stopped("refund", "a");
  await fetch(`${url}v1/runs/a/events`, { method: "HEAD" });
  await expect.poll(async () => (await call("GET /v1/runs/a?wait=1")).status).toBe(200);
  const leave = new AbortController();
  expect((await open(`${url}v1/runs/a/events`, leave.signal)).status).toBe(200);
  const refused = [
    await call("GET /v1/runs/a/events"),
    await call(`${WRITE}?wait=1`, { runId: "b" }),
  ];
  expect(refused.map(({ status, headers }) => [status, headers.get("retry-after")])).toEqual([
    [429, "1"],
    [429, "1"],
  ]);
  expect((await call("GET /v1/runs/b")).status).toBe(404);
  leave.abort();
  await expect.poll(async () => (await call("GET /v1/runs/a?wait=1")).status).toBe(200);
});

test("a run past the limit is refused, and taken once another has stopped", async () => {
  const { agent, turn } = heldAgent();
  const { call } = await serving({ agent, maxLiveRuns: 1 });
  await call(WRITE, { runId: "a" });
  expect(await call(WRITE, { runId: "b" })).toMatchObject({
    status: 429,
    body: { error: { code: "too_many_runs" } },
  });
  expect((await call(WRITE, { runId: "a" })).status).toBe(202);
  (await turn()).end();
  await call("GET /v1/runs/a?wait=30");
  expect((await call(WRITE, { runId: "b" })).status).toBe(202);
  (await turn(1)).end();
});

test("a body past the limit is refused before it has all been sent", async () => {
  const { url } = await serving({ limits: { bodyBytes: 1000, uploadBytes: 2000 } });
  for (const path of ["v1/workflows/write/runs", "v1/runs/a/answers", "v1/files"]) {
    for (const headers of [{ "content-length": "100000" }, { "transfer-encoding": "chunked" }]) {
      const sending = request(url + path, { method: "POST", headers }).on("error", () => {});
      sending.write("x".repeat(3000));
      const [reply] = await once(sending, "response");
      expect([path, reply.statusCode]).toEqual([path, 413]);
      sending.destroy();
    }
  }
});

test("stopping ends streams cleanly, and gives a waiting request its run", async () => {
  const { agent, turn } = heldAgent();
  const { url, call, server } = await serving({ agent });
  const waiting = call(`${WRITE}?wait=600`, { runId: "a" });
  const { end } = await turn();
  const live = await open(`${url}v1/runs/a/events`);
  await server.close();
  end();
  expect(await waiting).toMatchObject({ status: 202, body: { runId: "a", status: "running" } });
  expect(await live.ended).toBeUndefined();
});
