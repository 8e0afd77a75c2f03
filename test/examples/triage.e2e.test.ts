import { cpSync } from "node:fs";
import { expect, test } from "vitest";
import { folder } from "../support/cli.js";
import { blocksOf, shell } from "../support/manual.js";
import { example } from "./example-run.js";

test("the manual's loop of learning runs as written, and prints what it shows", async () => {
  const cwd = folder();
  cpSync(example("triage"), cwd, { recursive: true });
  const commands = blocksOf("docs/improve/learning.md").filter(({ marks }) => marks[0] === "run");
  expect(commands).toHaveLength(4);
  for (const { text: script, shown } of commands) {
    // The order in which the runs of a batch end is not fixed.
    const roughly = (text) => text.replace(/\d+([.,]\d+)*/g, "0");
    expect(roughly(await shell(script, cwd))).toContain(roughly(shown));
  }
});
