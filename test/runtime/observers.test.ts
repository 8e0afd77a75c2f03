import { expect, onTestFinished, test, vi } from "vitest";
import { agentNode, runSteps } from "../support/workflows.js";

const host = {
  tools: { look: { repeatable: true, run: async () => 1 } },
  agent: async ({ label }) => ({ value: "", usage: { costUsd: label === "dear" ? 1 : 0 } }),
};

const branch = (last, count, node) => ({
  node: "group",
  label: `to-${last}`,
  body: [
    ...Array.from({ length: count }, (_, index) => ({ ...node, label: `${last}-${index}` })),
    agentNode(last),
  ],
});

test("an observer does not change which branch gets the last of a budget", async () => {
  // The pauses that the clock causes would change it too.
  const clock = vi.spyOn(performance, "now").mockReturnValue(0);
  onTestFinished(() => clock.mockRestore());
  const statuses = new Set();
  for (let tools = 0; tools < 5; tools++) {
    for (let codes = 0; codes < 8; codes++) {
      const branches = [
        branch("free", tools, { node: "tool", tool: "look" }),
        branch("dear", codes, { node: "code", code: "s => 1" }),
      ];
      const steps = { node: "parallel", label: "both", branches };
      const options = { host, budget: { costUsd: 1 } };
      const observed = await runSteps(steps, options);
      const plain = await runSteps(steps, { ...options, onEvent: undefined });
      expect(plain.status, `${tools} tools, ${codes} code nodes`).toBe(observed.status);
      statuses.add(plain.status);
    }
  }
  expect(statuses).toEqual(new Set(["complete", "failed"]));
});
