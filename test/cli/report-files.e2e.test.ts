import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { TRIAGE } from "../learning/tickets.js";
import { docket, folder } from "../support/cli.js";

const CASES = "text,expected\nWhere is my money?,refund\n";

test.each([
  "eval --junit ./cases.csv",
  "eval --node triage --html ./cases.csv",
  "learn --node triage -o a.learned --html ./cases.csv",
])("%s leaves the cases as they are", async (command) => {
  const cwd = folder({ "flow.json": TRIAGE, "cases.csv": CASES });
  const args = [...command.split(" "), "flow.json", "--cases", "cases.csv"];
  const { code, stderr } = await docket(args, { cwd });
  expect([code, stderr]).toEqual([2, expect.stringContaining("would replace ./cases.csv")]);
  expect(readFileSync(join(cwd, "cases.csv"), "utf8")).toBe(CASES);
});
