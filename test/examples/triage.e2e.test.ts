import { cpSync } from "node:fs";
import { expect, test } from "vitest";
import { folder } from "../support/cli.js";
import { commandsOf, shell } from "../support/manual.js";
import { example } from "./example-run.js";

test("the manual's loop of learning runs as written, and prints what it shows", async () => {
  const cwd = folder();
  cpSync(example("triage"), cwd, { recursive: true });
  const commands = commandsOf("docs/learning.md");
  expect(commands).toHaveLength(4);
  for (const { script, shown = "" } of commands) {
    // Audits are chosen by the ids of runs, and the order of the runs is not fixed.
    const roughly = (text) => text.replace(/\d+([.,]\d+)*/g, "0");
    expect(roughly(await shell(script, cwd))).toContain(roughly(shown));
  }
});
