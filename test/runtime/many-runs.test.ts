import { expect, test } from "vitest";
import { openStore, parse, resume, run } from "../../src/index.js";
import { document } from "../support/workflows.js";
import { askNode, journaled } from "./journaled.js";

const IDS = ["a", "b", "c"];
// Long enough to be stored in pieces.
const workflow = await parse(document([askNode("ok", { question: "Well? ".repeat(500) })]));
const start = (store, ids = IDS) => ids.map((runId) => run(workflow, {}, { store, runId }));

test("runs that start together are listed at once, and cannot be removed", async () => {
  const { store } = journaled();
  const runs = start(store);
  expect(() => store.remove("c")).toThrow(expect.objectContaining({ code: "run_claimed" }));
  runs.push(...start(store, ["d"]));
  expect(store.list().map(({ runId }) => runId)).toEqual(["d", "c", "b", "a"]);
  await Promise.all(runs);
});

test("they all go on if the store is closed right away", async () => {
  const { store } = journaled();
  const runs = start(store);
  store.close();
  expect((await Promise.all(runs)).map(({ status }) => status)).toEqual(IDS.map(() => "waiting"));
});

test("one with a taken id is refused alone", async () => {
  const settled = await Promise.allSettled(start(journaled().store, ["a", "b", "b", "c"]));
  const outcomes = settled.map(({ value, reason }) => value?.status ?? reason.code);
  expect(outcomes).toEqual(["waiting", "waiting", "run_exists", "waiting"]);
});

test("each keeps its workflow, whichever others are removed", async () => {
  const { store } = journaled();
  await Promise.all(start(store));
  store.remove(IDS);
  await Promise.all(start(store, ["d", "e"]));
  store.remove("d");
  const reopened = openStore(store.directory);
  const result = await resume("e", { store: reopened, answers: { ok: true } });
  reopened.close();
  expect(result).toMatchObject({ status: "complete", state: { ok: true } });
});
