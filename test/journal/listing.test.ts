import { expect, test } from "vitest";
import { noUsage } from "../../src/protocol/usage.js";
import { journaled } from "../runtime/journaled.js";
import { agentNode } from "../support/workflows.js";
import { code, header, open, write } from "./stored.js";

const costing = (costUsd) => ({ ...noUsage(), costUsd });

test("runs are found by status, workflow, tags and time", async () => {
  const store = open();
  await write(store, "a", { startedAt: 10, tags: ["eu", "vip"], ending: { usage: costing(0.5) } });
  await write(store, "b", {
    startedAt: 20,
    tags: ["eu"],
    ending: { status: "failed", usage: costing(2) },
  });
  await write(store, "c", {
    startedAt: 30,
    tags: ["eu%", "VIP"],
    workflow: "other",
    ending: { usage: costing(null) },
  });
  store.create(header("cut", { startedAt: 40 })).close();
  const live = open(store.directory).create(header("live", { startedAt: 50 }));
  const found = (query) => store.page(query).runs.map(({ runId }) => runId);
  expect(found({ status: "complete" })).toEqual(["c", "a"]);
  expect(found({ status: "running", limit: 1 })).toEqual(["live"]);
  expect(found({ status: "interrupted", limit: 1 })).toEqual(["cut"]);
  expect(found({ status: ["failed", "running"] })).toEqual(["live", "b"]);
  expect(found({ status: ["interrupted", "running"] })).toEqual(["live", "cut"]);
  expect(found({ workflow: "other" })).toEqual(["c"]);
  expect(found({ tags: ["eu"] })).toEqual(["b", "a"]);
  expect(found({ tags: ["vip", "eu"] })).toEqual(["a"]);
  expect(found({ tags: ["e"] })).toEqual([]);
  expect(found({ since: 20, until: 40 })).toEqual(["c", "b"]);
  expect(found({ status: "complete", tags: ["eu"], workflow: "flow", since: 10 })).toEqual(["a"]);
  expect(store.totals({ until: 40 })).toEqual({ runs: 3, costUsd: 2.5, unpriced: 1 });
  expect(store.totals({ status: "failed" })).toEqual({ runs: 1, costUsd: 2, unpriced: 0 });
  live.close();
});

test("pages miss and repeat nothing while runs come and go", async () => {
  const store = open();
  for (const runId of "abcde") await write(store, runId);
  const first = store.page({ limit: 2 });
  store.remove("d");
  await write(store, "f");
  const second = store.page({ limit: 3, after: first.next });
  expect([...first.runs, ...second.runs].map(({ runId }) => runId).join("")).toBe("edcba");
  expect(second.next).toBeUndefined();
});

test.each([{ status: "done" }, { limit: 0 }, { limit: "5" }, { after: "x" }, { since: "today" }])(
  "the query %j is refused",
  (query) => expect(() => open().page(query)).toThrow(code("invalid_argument")),
);

test("a waiting run is due from its wakeAt until it is resumed", async () => {
  const store = open();
  for (const wakeAt of [200, 100, 300, undefined]) {
    await write(store, `at ${wakeAt}`, { ending: { status: "waiting", questions: [], wakeAt } });
  }
  expect(store.due(200)).toEqual(["at 100", "at 200"]);
  expect(store.summary("at 300").wakeAt).toBe(300);
  const writer = store.claim("at 100");
  writer.append({ type: "run.start", address: "", time: 4 });
  await writer.flush();
  writer.close();
  expect(store.due(200)).toEqual(["at 200"]);
});

test("a run's tags are listed, each once", async () => {
  const { run, store } = journaled();
  await run(agentNode("a"), { tags: ["customer:42", "返金 'x'", "customer:42"] });
  expect(store.list()[0].tags).toEqual(["customer:42", "返金 'x'"]);
});

test.each([["eu"], [[""]], [["a\nb"]], [[7]], [{ a: "b" }], [Array(51).fill("a")]])(
  "the tags %j are refused before any call",
  async (tags) => {
    const { run, calls } = journaled();
    await expect(run(agentNode("a"), { tags })).rejects.toEqual(code("invalid_tag"));
    expect(calls).toEqual([]);
  },
);
