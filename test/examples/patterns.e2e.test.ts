import { expect, test } from "vitest";
import { exampleRun } from "./example-run.js";

const TASKS_AT_ONCE = 8;

test("a script of 500 tasks that is killed at task 300 resumes there and misses none", async () => {
  const indexes = Array.from({ length: 500 }, (_, index) => index);
  const isLate = (index) => index % 7 === 0;
  const reviews = indexes.map((index) => `${index} came ${isLate(index) ? "late" : "early"}`);
  const { run, resume, requests } = exampleRun(
    "patterns/lead-writes-fan-out.yaml",
    "lead-writes-fan-out.mjs",
    { "input.json": { question: "Which came late?", reviews } },
  );
  const tasksOf = (made) =>
    made.filter(({ agent }) => agent === "reader").map(({ state }) => reviews.indexOf(state.task));

  const killed = await run(["--input", "input.json"], {
    KILL_AT: "lead/$turn[0]/$tool[0]/$task[300]/reader/$turn[0]",
  });
  expect(killed.code).toBeNull();
  const before = requests();
  expect(tasksOf(before)).toEqual(indexes.slice(0, 301));

  const { output, usage } = (await resume([])).json();
  expect(JSON.parse(output)).toEqual(indexes.filter(isLate));
  expect(usage).toMatchObject({ agentSessions: 501, agentTurns: 502 });
  const after = tasksOf(requests().slice(before.length));
  expect(after.filter((index) => index >= 300)).toEqual(indexes.slice(300));
  expect(after.filter((index) => index <= 300).length).toBeLessThanOrEqual(TASKS_AT_ONCE);
});
