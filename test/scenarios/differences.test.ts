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

test("errors that a resume compares with its record are cut where journals have them cut", async () => {
  // A cut between whole characters would fall before the letter that has this vowel mark.
  const text = `x${"कि".repeat(2_000)}`;
  const fail = async (fields) =>
    (await runSteps({ node: "code", label: "a", ...fields }, { input: { text } })).error.message;
  expect(await fail({ code: "({ text }) => { throw text }" })).toContain(
    `${text.slice(0, 2_000)}…`,
  );
  expect(await fail({ code: "({ text }) => text", out: { enum: ["a"] } })).toContain(
    `"${text.slice(0, 76)}…`,
  );
});
