import { expect, test } from "vitest";
import { agentNode, runSteps } from "../support/workflows.js";

function attempt(steps, input) {
  const asked = [];
  const agent = async ({ label }) => ({ value: String(asked.push(label)) });
  return { asked, result: runSteps(steps, { input, host: { agent } }) };
}

test.each([
  ["a template", agentNode("b", { state: ["topic"] })],
  ["requires", agentNode("b", { requires: ["topic"] })],
  ["a condition", agentNode("b", { when: "topic.length > 0" })],
  ["code", { node: "code", label: "b", code: "({ topic }) => topic.trim()" }],
])("an input that lacks what %s needs is refused before the first call", async (_, node) => {
  const { asked, result } = attempt([agentNode("a"), node], { topci: "tea" });
  await expect(result).rejects.toMatchObject({
    diagnostics: [{ code: "missing-input", message: expect.stringContaining('It has "topci"') }],
  });
  expect(asked).toEqual([]);
});

test.each([
  ["is optional", agentNode("a", { state: ["topic?"] })],
  ["is only tested", agentNode("a", { when: "topic != null", state: ["topic"] })],
  [
    "is read on a path that is not taken",
    agentNode("a", { when: "deep == true", state: ["topic"] }),
  ],
  ["has a fallback", { node: "code", label: "a", code: "s => (s.topic ?? 'tea').trim()" }],
])("an input may lack a key that %s", async (_, node) => {
  expect((await attempt(node, {}).result).status).toBe("complete");
});

test("a slip is refused even on a path that might not be taken", async () => {
  const node = agentNode("a", { when: "deep == true", state: ["topci"] });
  await expect(attempt(node, { topic: "tea" }).result).rejects.toThrow('has no "topci"');
});

test("what is read inside an input's value is checked too", async () => {
  const steps = [agentNode("a"), agentNode("b", { state: "{user.name}" })];
  const { asked, result } = attempt(steps, { user: { nmae: "Ada" } });
  await expect(result).rejects.toThrow(/has no "user.name".*Did you mean "nmae"/);
  expect(asked).toEqual([]);
  expect((await attempt(steps, { user: { name: null } }).result).status).toBe("complete");
});
