import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { askNode, journaled, mapNode, toolNode } from "../runtime/journaled.js";
import { agentNode } from "../support/workflows.js";
import { end, header, open, write } from "./stored.js";

const addressesIn = (store, query = {}) => store.questions(query).questions.map((it) => it.address);
const question = (address) => ({ address, label: "q", question: `${address}?`, out: {} });
const parallel = (branches, fields = {}) => ({ node: "parallel", label: "p", branches, ...fields });

/** An agent that answers when it is let go. */
function held() {
  let letGo;
  const reply = new Promise((resolve) => {
    letGo = () => resolve({ value: "ok" });
  });
  return { agent: () => reply, letGo };
}

test("questions are listed while their run is running, and an answer takes one off", async () => {
  const [first, second] = [held(), held()];
  const { run, resume, store } = journaled({
    agent: ({ address }) => (address.startsWith("slow") ? first : second).agent(),
  });
  const other = open(store.directory);
  const running = run(
    parallel([[mapNode("m", [0, 1, 2], [askNode("q"), agentNode("a")])], [agentNode("slow")]]),
  );
  await vi.waitFor(
    () => expect(addressesIn(other)).toEqual(["m[0]/q", "m[1]/q", "m[2]/q"]),
    20_000,
  );
  expect(other.summary("r").status).toBe("running");
  first.letGo();
  const { questions } = await running;
  expect(other.questions().questions).toEqual(
    questions.map((asked) => ({ runId: "r", workflow: "test", ...asked })),
  );

  const resumed = resume({ answers: { "m[1]/q": true } });
  await vi.waitFor(() => expect(addressesIn(other)).toEqual(["m[0]/q", "m[2]/q"]), 20_000);
  expect(other.summary("r").status).toBe("running");
  second.letGo();
  await resumed;
  await resume({ answers: { "m[0]/q": true, "m[2]/q": true } });
  expect(addressesIn(other)).toEqual([]);
});

test("a question that a failure left behind goes at once, and those of other items stay", async () => {
  const { agent, letGo } = held();
  async function failOnceListed() {
    await vi.waitFor(() => expect(addressesIn(store)).toContain("m[1]/q"), 20_000);
    throw new Error("No.");
  }
  const { run, store } = journaled({
    agent,
    tools: { pay: { repeatable: true, run: failOnceListed } },
  });
  const item = parallel([[toolNode("t", { when: "item == 1" })], [askNode("q")]]);
  const running = run({
    ...parallel([
      [mapNode("m", [0, 1], item, { itemErrorsAs: "errors", result: "{q}" })],
      [agentNode("slow")],
    ]),
    label: "outer",
  });
  await vi.waitFor(() => {
    const ended = store.read("r").events.filter(({ type }) => type === "item.end");
    expect(ended).toMatchObject([{ index: 1, status: "failed" }]);
  }, 20_000);
  expect(addressesIn(store)).toEqual(["m[0]/q"]);
  letGo();
  await running;
});

test("questions are paged across runs, oldest first, and by workflow or run", async () => {
  const store = open();
  for (const [runId, workflow] of [
    ["a", "x"],
    ["b", "y"],
    ["c", "x"],
  ]) {
    const questions = [question(`${runId}1`), question(`${runId}2`)];
    await write(store, runId, { workflow, ending: { status: "waiting", questions } });
  }
  const { next } = store.questions({ limit: 3 });
  expect(addressesIn(store, { workflow: "x" })).toEqual(["a1", "a2", "c1", "c2"]);
  expect(addressesIn(store, { runId: "b" })).toEqual(["b1", "b2"]);
  [...store.unlist(["a"])];
  expect(addressesIn(store, { limit: 1 })).toEqual(["b1"]);
  expect(addressesIn(store, { after: next })).toEqual(["b2", "c1", "c2"]);
  expect(store.questions({ after: next, limit: 3 }).next).toBeUndefined();
});

test("an answer adds a few kilobytes however many questions stay, and each stop lists its own", async () => {
  const store = open();
  const size = () => {
    open(store.directory).remove("spare");
    return statSync(join(store.directory, "journal.db")).size;
  };
  const stops = [Array.from({ length: 2000 }, (_, at) => question(`review[${at}]/approve`))];
  await end(store.create(header("r")), { status: "waiting", questions: stops[0] });
  await write(store, "spare");
  const before = size();
  for (let answer = 0; answer < 5; answer++) {
    stops.push(stops.at(-1).toSpliced(answer * 97, 1));
    await end(store.claim("r"), { status: "waiting", questions: stops.at(-1) });
  }
  await write(store, "spare");
  expect((size() - before) / 5).toBeLessThan(6_000);
  const listed = store.read("r").events.map(({ questions }) => questions);
  expect(JSON.stringify(listed)).toBe(JSON.stringify(stops));
  expect(store.summary("r").questions).toEqual(stops.at(-1));
  expect(store.questions().questions).toHaveLength(1995);
});
