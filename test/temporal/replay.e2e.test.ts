// The fixtures are histories of real runs, one with two shards. If one stops replaying, so do users'
// runs: guard the change with Temporal's `patched`, and never record a fixture again.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { eventsOf, replay } from "../../src/temporal/history.js";

async function eventsIn(fixture, runId) {
  const histories = JSON.parse(
    readFileSync(new URL(`fixtures/${fixture}`, import.meta.url), "utf8"),
  );
  return eventsOf(await replay(histories), runId);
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
