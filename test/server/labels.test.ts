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
