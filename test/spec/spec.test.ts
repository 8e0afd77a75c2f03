import { expect, test } from "vitest";
import { NODE_KINDS } from "../../src/language/kinds.js";
import { runScenario } from "../../src/scenarios/run-scenario.js";
import { cases, loadCase } from "./cases.js";

test.each(cases)("$topic: $name", async (given) => {
  const { workflow, scenario } = await loadCase(given);
  const { problems, events } = await runScenario(workflow, scenario);
  expect(problems).toEqual([]);

  const calls = events.filter(({ type }) => type === "call.start").map(({ call }) => call);
  if (given.calls) expect(calls.map(({ address }) => address)).toEqual(given.calls);
  const requests = Object.fromEntries(calls.map(({ address, request }) => [address, request]));
  expect(requests).toMatchObject(given.requests ?? {});
});

test("every kind of node has cases", () => {
  expect(cases.map(({ topic }) => topic)).toEqual(expect.arrayContaining([...NODE_KINDS]));
});
