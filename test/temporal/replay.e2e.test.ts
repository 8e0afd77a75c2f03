// The fixture is the history of a real run and its two shards. If it stops replaying, so do users'
// runs: guard the change with Temporal's `patched`, and never record the fixture again.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { eventsOf, replay } from "../../src/temporal/history.js";

test("a history of the first release replays to the same events", async () => {
  const histories = JSON.parse(
    readFileSync(new URL("fixtures/history-1.json", import.meta.url), "utf8"),
  );
  const events = eventsOf(await replay(histories), "kept");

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
