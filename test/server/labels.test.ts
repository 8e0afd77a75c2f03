import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { parse, run } from "../../src/index.js";
import { KEY, textIn } from "../journal/stored.js";
import { document } from "../support/workflows.js";
import { serving } from "./serving.js";

const TRIAGE = document(
  [
    {
      node: "judge",
      label: "triage",
      state: ["text"],
      out: {
        type: "object",
        properties: {
          topic: { type: "string", enum: ["refund", "lost-parcel"], description: "About what?" },
          urgent: { type: "boolean", description: "Urgent?" },
          anger: { type: "integer", description: "How angry?", criteria: ["calm", "furious"] },
        },
      },
    },
  ],
  { name: "triage" },
);

/** Runs a judge that is so sure that the text is urgent. */
async function judged(store, runId, text = runId, noul = 0.9, flow = TRIAGE) {
  const answers = {
    topic: { type: "choice", choice: "refund", probabilities: { refund: 1 } },
    urgent: { type: "noul", noul },
    anger: { type: "score", score: 0, probabilities: { 0: 1 } },
  };
  const host = { judge: async () => ({ answers }) };
  await run(await parse(flow), { text }, { store, runId, host });
}

const label = (call, runId, labels, address = "triage") =>
  call(`POST /api/corrections?id=${runId}`, { address, labels });

test("a correction is stored with who made it, can be replaced and withdrawn, and leaves the run as it was", async () => {
  const { call, store } = await serving({ by: "ann" });
  await judged(store, "a");
  const before = [store.read("a"), store.summary("a")];
  await label(call, "a", { topic: "refund", urgent: false, anger: 1 });
  await label(call, "a", { topic: "lost-parcel", anger: null });
  const stored = { address: "triage", by: "ann", time: expect.any(Number) };
  expect((await call("GET /api/corrections?id=a")).body).toEqual([
    { ...stored, question: "urgent", label: false },
    { ...stored, question: "topic", label: "lost-parcel" },
  ]);
  expect([store.read("a"), store.summary("a")]).toEqual(before);
});

test.each([
  [{ urgent: true, topic: "other" }, "triage", 'must be "refund" or "lost-parcel"'],
  [{ urgent: "yes" }, "triage", "must be true or false"],
  [{ anger: 2 }, "triage", "must be 0 or 1"],
  [{ topik: "refund" }, "triage", 'Did you mean "topic"'],
  [{ urgent: true }, "other", 'No judge has answered at "other"'],
])("%j at %s is refused whole", async (labels, address, message) => {
  const { call, store } = await serving();
  await judged(store, "a");
  const { status, body } = await label(call, "a", labels, address);
  expect([status, body.error.message]).toEqual([422, expect.stringContaining(message)]);
  expect(store.corrections("a")).toEqual([]);
});

test("correcting needs answer and read, and the run's workflow", async () => {
  const tokens = {
    reader: { may: ["read", "start", "operate"] },
    blind: { may: ["answer"] },
    elsewhere: { may: ["read", "answer"], workflows: ["refund"] },
    support: { may: ["read", "answer"] },
  };
  const { as, store } = await serving({ tokens });
  await judged(store, "a");
  const statuses = (send) =>
    Promise.all([undefined, ...Object.keys(tokens)].map(async (it) => (await send(as(it))).status));
  expect(await statuses((call) => label(call, "a", { urgent: true }))).toEqual([
    401, 403, 403, 404, 200,
  ]);
  expect(await statuses((call) => call("GET /api/corrections?id=a"))).toEqual([
    401, 200, 403, 404, 200,
  ]);
  expect(store.corrections("a")).toMatchObject([{ by: "support" }]);
});

test.each([
  ["", true],
  [KEY, false],
])(
  "with the key %j a correction is readable on disk: %s; it goes with its run",
  async (key, isPlain) => {
    vi.stubEnv("DOCKET_ENCRYPTION_KEY", key);
    const { call, store, home } = await serving({ by: "the-labeller" }).finally(vi.unstubAllEnvs);
    await judged(store, "a");
    await label(call, "a", { topic: "lost-parcel" });
    const isOnDisk = () => /the-labeller|"topic"]/.test(textIn(join(home, "store")));
    expect(store.corrections("a")).toMatchObject([{ by: "the-labeller" }]);
    expect(isOnDisk()).toBe(isPlain);
    store.remove("a");
    expect(isOnDisk()).toBe(false);
    await judged(store, "a");
    expect(store.corrections("a")).toEqual([]);
  },
);

const queueOf = async (call, node = "triage", skip = 0) =>
  (await call(`GET /api/labels?workflow=triage&node=${node}&skip=${skip}`)).body;

test("the queue has each state once, the least sure first, with the questions that lack a label", async () => {
  const { call, store } = await serving();
  const earlier = structuredClone(TRIAGE);
  earlier.steps[0].out.properties.urgent.description = "Pressing?";
  await judged(store, "outdated", "old", 0.5, earlier);
  await judged(store, "sure", "one", 0.99);
  await judged(store, "unsure", "two", 0.4);
  await judged(store, "again", "two", 0.9);
  await judged(store, "done", "three", 0.5);
  await label(call, "done", { topic: "refund", urgent: true, anger: 0 });
  await label(call, "again", { topic: "refund" });
  const { next, ...tally } = await queueOf(call);
  expect(next.map(({ runId, asked }) => [runId, ...asked.map(({ id }) => id)])).toEqual([
    ["unsure", "urgent", "anger"],
    ["sure", "topic", "urgent", "anger"],
  ]);
  expect(tally).toEqual({ workflow: "triage", node: "triage", cases: 3, labelled: 1 });
  expect((await call("GET /api/judges")).body).toEqual([tally]);
  expect((await queueOf(call, "triage", 1)).next).toMatchObject([{ runId: "sure" }]);
});

test("each item of a sift is a case of its own", async () => {
  const { call, store } = await serving();
  const { urgent } = TRIAGE.steps[0].out.properties;
  const out = { type: "object", properties: { urgent } };
  const flow = document([{ node: "sift", label: "some", items: "{texts}", out }], {
    name: "triage",
  });
  const answers = {
    "item_0.urgent": { type: "noul", noul: 1 },
    "item_1.urgent": { type: "noul", noul: 0.5 },
  };
  const host = { judge: async () => ({ answers }) };
  await run(await parse(flow), { texts: ["clear", "vague"] }, { store, host });
  expect((await queueOf(call, "some")).next.map(({ state }) => state)).toEqual([
    { items: { item_1: "vague" } },
    { items: { item_0: "clear" } },
  ]);
});

test("a token sees no judge of a workflow that it may not use", async () => {
  const tokens = {
    elsewhere: { may: ["read"], workflows: ["refund"] },
    blind: { may: ["answer"] },
  };
  const { as, store } = await serving({ tokens });
  await judged(store, "a");
  expect((await as("elsewhere")("GET /api/judges")).body).toEqual([]);
  expect((await as("blind")("GET /api/judges")).status).toBe(403);
  for (const name of Object.keys(tokens))
    expect((await queueOf(as(name))).error.code).toBe("forbidden");
});
