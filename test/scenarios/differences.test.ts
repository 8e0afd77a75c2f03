import { expect, test } from "vitest";
import { loadScenarios } from "../../src/testing.js";
import { folder } from "../support/cli.js";
import { document, runSteps } from "../support/workflows.js";

const EMOJI = "😀".repeat(2_000);
/** Half of a surrogate pair, as it is or spelt out. */
const HALF = /\p{Cs}|\\ud[89a-f]/u;

// One of the two paddings puts the middle of an emoji at any cut.
test.each(["", "x"])("a report cuts no emoji in two, with the padding %j", async (pad) => {
  const differing = (name, got, output) => ({ name, input: { got }, expect: { output } });
  const cwd = folder({
    "flow.json": document({ node: "code", label: "a", code: "() => 1" }, { result: "{got}" }),
    "flow.scenarios.json": {
      workflow: "flow.json",
      scenarios: [
        differing("a value", pad + EMOJI, 1),
        differing("a line's start", `a${pad}${EMOJI}`, `b${pad}${EMOJI}`),
        differing("a line's middle", `${EMOJI}${pad}a${EMOJI}`, `${EMOJI}${pad}b${EMOJI}`),
      ],
    },
  });
  for (const scenario of await loadScenarios(cwd)) {
    const report = (await scenario.run()).problems.join("\n");
    expect(report).toContain("😀…");
    expect(report).not.toMatch(HALF);
  }
});

test.each(["", "x"])("an error cuts no emoji in two, with the padding %j", async (pad) => {
  const input = { text: pad + EMOJI };
  for (const fields of [
    { code: "({ text }) => { throw new Error(text) }" },
    { code: "({ text }) => text", out: { enum: ["a"] } },
  ]) {
    const { error } = await runSteps({ node: "code", label: "a", ...fields }, { input });
    expect(error.message).toContain("😀…");
    expect(error.message).not.toMatch(HALF);
  }
});
