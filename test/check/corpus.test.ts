// Each file in corpus/bad has its diagnostics beside it. `vitest -u` rewrites them for review.
import { readdirSync } from "node:fs";
import { join, sep } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/cli.js";
import { diagnoseFile } from "./diagnose.js";

const [BAD, CLEAN] = ["bad", "clean"].map((name) => join(ROOT, "test/check/corpus", name));
const workflowsIn = (folder) => readdirSync(folder).filter((name) => name.endsWith(".yaml"));

test.each(workflowsIn(BAD))("%s gives the diagnostics that are written beside it", async (name) => {
  const lines = (await diagnoseFile(join(BAD, name))).map(
    ({ line, column, severity, code, message }) =>
      `${line}:${column} ${severity} ${code}: ${message.replaceAll(BAD + sep, "")}\n`,
  );
  await expect(lines.join("")).toMatchFileSnapshot(join(BAD, name.replace(".yaml", ".txt")));
});

test.each(workflowsIn(CLEAN))("%s has no diagnostics", async (name) => {
  expect(await diagnoseFile(join(CLEAN, name))).toEqual([]);
});
