// The spec's cases, for every way of running a workflow. spec/README.md describes their form.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse as parseYaml } from "yaml";
import { load } from "../../src/index.js";
import { readSuite } from "../../src/scenarios/scenario-file.js";
import { folder, ROOT } from "../support/cli.js";

const CASES = join(ROOT, "spec/cases");

export const cases = readdirSync(CASES)
  .filter((file) => file.endsWith(".yaml"))
  .flatMap((file) =>
    parseYaml(readFileSync(join(CASES, file), "utf8")).map((given) => ({
      topic: file.replace(".yaml", ""),
      ...given,
    })),
  );

/** Writes a case out as a workflow and a scenario, and loads them. Call it inside a test. */
export async function loadCase({ name, workflow, input, replies, expect }) {
  const agents = workflow.agents && join(CASES, workflow.agents);
  const directory = folder({
    "case.json": { version: 1, name: "case", ...workflow, agents },
    "case.scenarios.json": { workflow: "case.json", scenarios: [{ name, input, replies, expect }] },
  });
  const [scenario] = readSuite(join(directory, "case.scenarios.json")).scenarios;
  return { directory, scenario, workflow: await load(join(directory, "case.json")) };
}
