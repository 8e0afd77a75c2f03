import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { docket, folder, ROOT } from "../../support/cli.js";

const page = readFileSync(join(ROOT, "docs/test/exploring.md"), "utf8");
const [workflow, rules, printed] = [...page.matchAll(/^```\w+\n([\s\S]*?)^```/gm)].map(
  ([, text]) => text,
);
const project = () => folder({ "refund.yaml": workflow, "refund.scenarios.yaml": rules });

test("the manual's example prints what the manual shows", async () => {
  const { code, stdout } = await docket(["explore", "refund.yaml"], { cwd: project() });
  expect({ code, stdout }).toEqual({ code: 1, stdout: printed });
});

test.each(["out.scenarios.yaml", "tests/out.scenarios.json"])(
  "%s reaches what the search did, and fails only until the finding is mended",
  async (file) => {
    const cwd = project();
    expect((await docket(["test"], { cwd })).code).toBe(0);
    const explore = ["explore", "refund.yaml", "--runs", "200", "-o", file, "--json"];
    const { coverage, findings } = (await docket(explore, { cwd })).json();
    const tested = (await docket(["test", "--coverage", "--json"], { cwd })).json();
    expect(tested.coverage).toMatchObject({ covered: coverage.reached, total: coverage.total });
    const failed = tested.scenarios.filter(({ passed }) => !passed).map(({ name }) => name);
    expect(failed).toEqual([findings[0].scenario.name]);

    writeFileSync(join(cwd, "refund.yaml"), workflow.replace("amount > 100", "amount >= 100"));
    expect((await docket(explore, { cwd })).code).toBe(0);
    expect((await docket(["test", "--min-coverage", "100"], { cwd })).code).toBe(0);
  },
);

test("the same seed writes the same file, and a person's file is never replaced", async () => {
  const cwd = project();
  const explore = (file) =>
    docket(["explore", "refund.yaml", "--runs", "100", "--seed", "7", "-o", file], { cwd });
  const read = (file) => readFileSync(join(cwd, file), "utf8");
  await explore("a.scenarios.yaml");
  const first = read("a.scenarios.yaml");
  await explore("a.scenarios.yaml");
  expect(read("a.scenarios.yaml")).toBe(first);

  appendFileSync(join(cwd, "a.scenarios.yaml"), "# Mine.\n");
  for (const file of ["a.scenarios.yaml", "refund.scenarios.yaml", "refund.yaml"]) {
    const before = read(file);
    const { code, stderr } = await explore(file);
    expect([code, read(file)]).toEqual([2, before]);
    expect(stderr).toContain("is not replaced");
  }
});

test("a new project has a rule, which holds", async () => {
  const cwd = folder();
  await docket(["init"], { cwd });
  expect((await docket(["explore", "support.yaml", "--runs", "300"], { cwd })).code).toBe(0);
  const file = join(cwd, "support.yaml");
  writeFileSync(
    file,
    readFileSync(file, "utf8").replace(
      "label: tone",
      "label: tone\n                threshold: 0.2",
    ),
  );
  const { stdout } = await docket(["explore", "support.yaml", "--runs", "300"], { cwd });
  expect(stdout).toContain('The rule "No rude reply is sent"');
});
