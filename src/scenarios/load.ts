// Scenarios for programs: to inspect and run them, or to hand them to a test runner.
import { fileURLToPath } from "node:url";
import { knownHostOf } from "../adapters/known-host.js";
import { formatPosition } from "../base/diagnostic.js";
import { copy } from "../base/json.js";
import { load } from "../runtime/load.js";
import { findScenarioFiles } from "./find.js";
import { rulesFor } from "./rules/find.js";
import { runScenario, type ScenarioResult } from "./run-scenario.js";
import { readSuite, type Scenario } from "./scenario-file.js";

/** With `extends` and `patch` worked out. The fields are copies: changing one does not affect `run`. */
export interface LoadedScenario extends Pick<Scenario, "name" | "input" | "replies" | "expect"> {
  file: string;
  /** Replays the scenario from its start. A scenario that fails is no reason to reject. */
  run(): Promise<Pick<ScenarioResult, "passed" | "problems" | "result" | "events">>;
}

async function* scenariosUnder(
  paths: (string | URL)[],
): AsyncGenerator<[Scenario, LoadedScenario["run"]]> {
  const named = paths.map((path) => (path instanceof URL ? fileURLToPath(path) : path));
  for (const file of findScenarioFiles(named)) {
    const suite = readSuite(file);
    const workflow = await load(suite.workflowFile);
    const rules = rulesFor(suite, workflow.definition);
    const { tools } = knownHostOf(suite.workflowFile).host;
    for (const scenario of suite.scenarios) {
      yield [scenario, () => runScenario(workflow, scenario, rules, tools)];
    }
  }
}

/** The scenarios of these files and folders (default: the current one). Throws if a file is invalid. */
export async function loadScenarios(...paths: (string | URL)[]): Promise<LoadedScenario[]> {
  const loaded: LoadedScenario[] = [];
  for await (const [{ place, name, input, replies, expect }, run] of scenariosUnder(paths)) {
    loaded.push({
      file: place.file,
      name,
      ...copy({ input, replies, expect }),
      async run() {
        const { passed, problems, result, events } = await run();
        // The events share their values with the scenario, which may be run again.
        return { passed, problems, result, events: copy(events) };
      },
    });
  }
  return loaded;
}

/** Makes each scenario a test of vitest or `node:test`: `await testScenarios(test, "workflows")`. */
export async function testScenarios(
  test: (name: string, body: () => Promise<void>) => unknown,
  ...paths: (string | URL)[]
): Promise<void> {
  for await (const [{ place, name }, run] of scenariosUnder(paths)) {
    test(`${place.file}: ${name}`, async () => {
      const { passed, problems } = await run();
      if (!passed) throw new Error([...problems, `in ${formatPosition(place)}`].join("\n"));
    });
  }
}
