import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { docket, folder } from "../support/cli.js";

test("a new project validates, passes its tests and evaluates its judge", async () => {
  const cwd = folder({
    "host.mjs": 'export default { judge: async () => ({ value: "refund" }) };',
  });
  expect((await docket(["init"], { cwd })).code).toBe(0);
  expect((await docket(["validate", "--strict", "support.yaml"], { cwd })).code).toBe(0);
  expect((await docket(["test"], { cwd })).stdout).toContain("3 passed, 0 failed");
  const evaluation = ["eval", "support.yaml", "--node", "triage", "--cases", "triage.cases.csv"];
  const { json } = await docket([...evaluation, "--host", "host.mjs", "--json"], { cwd });
  expect(json()).toMatchObject({ cases: 6, errors: 0, questions: { branch: { accuracy: 0.5 } } });

  const [, schema] = /\$schema=(.*)/.exec(readFileSync(join(cwd, "support.yaml"), "utf8"));
  expect(existsSync(join(cwd, schema))).toBe(true);
  expect(readFileSync(join(cwd, ".gitignore"), "utf8")).toContain(".env");
});

test("it overwrites nothing", async () => {
  const cwd = folder({ "app/.gitignore": "mine\n" });
  const { code, stdout } = await docket(["init", "app"], { cwd });
  expect(code).toBe(0);
  expect(stdout).toMatch(/kept +app.\.gitignore/);
  expect(stdout).toContain("Next:\n  cd app\n  docket test");
  expect(readFileSync(join(cwd, "app/.gitignore"), "utf8")).toBe("mine\n");
});
