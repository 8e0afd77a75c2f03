import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { docket } from "../support/cli.js";
import { example } from "./example-run.js";

const FOLDERS = [
  "chat",
  "deep-research",
  "invoice-intake",
  "patterns",
  "security-questionnaire",
  "ticket-to-patch",
];

const WORKFLOWS = FOLDERS.flatMap((folder) =>
  readdirSync(example(folder))
    .filter((name) => name.endsWith(".scenarios.yaml"))
    .map((name) => `${folder}/${name.replace(".scenarios", "")}`),
);

test("no example has a warning", async () => {
  const result = await docket(["validate", "--json", ...WORKFLOWS.map((file) => example(file))]);
  expect(result.json()).toEqual({ diagnostics: [] });
});

test("the examples' scenarios pass and reach everything", async () => {
  const paths = FOLDERS.map((folder) => example(folder));
  const result = await docket(["test", ...paths, "--min-coverage", "100"]);
  expect(result.code, result.stdout).toBe(0);
});

test.for(WORKFLOWS)("%s has a bound on every kind of call", async (file) => {
  const plan = (await docket(["plan", example(file), "--json"])).json();
  for (const count of ["agentTurns", "judgeRequests", "toolCalls"]) {
    expect(plan[count].max, count).toBeTypeOf("number");
  }
});
