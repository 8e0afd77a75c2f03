import { cpSync } from "node:fs";
import { expect, test } from "vitest";
import { folder } from "../support/cli.js";
import { commandsOf, shell } from "../support/manual.js";
import { example } from "./example-run.js";

test("the manual's comparison of two versions runs as written, and prints what it shows", async () => {
  const cwd = folder();
  cpSync(example("support"), cwd, { recursive: true });
  const commands = commandsOf("docs/workflow-evaluation.md");
  expect(commands).toHaveLength(3);
  for (const { script, shown } of commands) expect(await shell(script, cwd)).toContain(shown);
});
