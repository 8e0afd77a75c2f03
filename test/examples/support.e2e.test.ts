import { cpSync } from "node:fs";
import { expect, test } from "vitest";
import { folder } from "../support/cli.js";
import { blocksOf, shell } from "../support/manual.js";
import { example } from "./example-run.js";

test("the manual's comparison of two versions runs as written, and prints what it shows", async () => {
  const cwd = folder();
  cpSync(example("support"), cwd, { recursive: true });
  const commands = blocksOf("docs/improve/workflow-evaluation.md").filter(
    ({ marks }) => marks[0] === "run",
  );
  expect(commands).toHaveLength(3);
  for (const { text, shown } of commands) expect(await shell(text, cwd)).toContain(shown);
});
