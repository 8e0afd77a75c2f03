// What the commands make of the fixtures that format-2.test.ts describes.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { docket } from "../support/cli.js";
import { copyOf, KEY } from "./stored.js";

test.each([
  ["format-2", {}],
  ["format-2-encrypted", { DOCKET_ENCRYPTION_KEY: KEY }],
])("%s is shown, and its batch and evaluation need no call", async (name, key) => {
  const cwd = copyOf("format-2-project");
  const env = { DOCKET_HOME: copyOf(name), ...key };
  const command = (line) => docket(line.split(" "), { cwd, env });
  writeFileSync(
    join(cwd, "host.mjs"),
    'export default { judge() { throw new Error("No call is expected."); } };',
  );

  expect((await command("runs")).stderr).toContain("7 runs, $5.50");
  expect((await command("show done")).stdout).toMatch(/triage.*clerk.*finance.*cool-off.*sent/s);

  const batch = await command("batch sort.yaml --inputs rows.csv --host host.mjs --name rows");
  expect(batch.stdout.trim().split("\n").map(JSON.parse)).toMatchObject([
    { runId: "rows-ab8d4bcdcc8a7018", output: { urgent: true } },
    { runId: "rows-4e81506317311a9e", output: { urgent: false } },
  ]);

  const { code, json } = await command(
    "eval sort.yaml --node triage --cases rows.csv --host host.mjs --reuse evaluation --against evaluation --json",
  );
  expect(code).toBe(0);
  expect(json().comparison.scores.urgent).toMatchObject({ paired: 2, before: 1, now: 1 });
});
