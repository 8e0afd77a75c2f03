// The fixtures are histories of real runs, some with shards. If one stops replaying, so do users'
// runs: guard the change with Temporal's `patched`, and never record a fixture again.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { eventsOf, replay } from "../../src/temporal/history.js";

async function eventsIn(fixture, runId, key) {
  const histories = JSON.parse(
    readFileSync(new URL(`fixtures/${fixture}`, import.meta.url), "utf8"),
  );
  return eventsOf(await replay(histories, key), runId);
}

test("a history of the first release replays to the same events", async () => {
  const events = await eventsIn("history-1.json", "kept");

  const endings = events.filter(({ type }) => type === "run.end");
  expect(endings).toMatchObject([
    { status: "waiting", questions: [{ address: "each[8]/sure" }] },
    { status: "complete", output: [0, 2, 4, 6, 8, 10, 12, 14, 16], usage: { toolCalls: 1 } },
  ]);
  const replies = events.filter(({ type, status }) => type === "call.end" && status === "complete");
  expect(replies).toMatchObject([
    { address: "numbers", source: "host" },
    { address: "each[8]/sure", source: "person", reply: { value: true } },
  ]);
});

test("a history in which the first release hid one side effect and repeated another replays", async () => {
  const events = await eventsIn("history-1-faults.json", "faults");
  const ends = (address) =>
    events.filter((event) => event.type === "call.end" && event.address === address);
  expect(ends("hang")).toMatchObject([{ status: "waiting" }]);
  expect(ends("decline")).toMatchObject([{ status: "failed" }, { status: "failed" }]);
  expect(ends("read")).toMatchObject([{ reply: { value: "text" } }]);
  expect(events.at(-1)).toMatchObject({
    status: "waiting",
    questions: [{ address: "b" }],
    usage: { agentTurns: 3, toolCalls: 5 },
  });
});

test("history 2 replays, with its approval, its timer and a deadline that passed in a shard", async () => {
  const events = await eventsIn("history-2.json", "kept");

  expect(events.filter(({ type }) => type === "run.end")).toMatchObject([
    { status: "waiting", questions: [{ address: "clerk/$turn[0]/$tool[0]/$approve" }] },
    { status: "waiting", questions: [{ address: "each[8]/rounds[0]/sure" }] },
    { status: "complete", output: { reply: "90 paid", each: [0, 1, 2, 3, 4, 5, 6, 7, 8] } },
  ]);
  const replies = events.filter(
    ({ type, status, source }) =>
      type === "call.end" && status === "complete" && source !== "replayed",
  );
  expect(replies).toMatchObject([
    { address: "clerk/$turn[0]", source: "host" },
    { address: "clerk/$turn[0]/$tool[0]/$approve", source: "person", by: "finance" },
    { address: "clerk/$turn[0]/$tool[0]", source: "host" },
    { address: "clerk/$turn[1]", source: "host" },
    { address: "each[8]/rounds[0]/sure", source: "deadline" },
  ]);
});

test("an encrypted history 2 replays with its key", async () => {
  const events = await eventsIn("history-2-encrypted.json", "secret", Buffer.alloc(32, 7));
  expect(events.find(({ type }) => type === "call.end").reply).toEqual({ value: "90 paid" });
  expect(events.at(-1)).toMatchObject({ status: "waiting", questions: [{ address: "sure" }] });
});
