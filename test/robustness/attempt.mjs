// Loads and runs one of the oversized cases, and prints how that ended.
import { readFileSync } from "node:fs";
import { load, run } from "docket";

const host = {
  tools: { echo: { repeatable: true, run: ({ value = 1 }) => value } },
  agent: async ({ state }) => ({ value: state.value }),
};

try {
  const workflow = await load("flow.yaml");
  const input = JSON.parse(readFileSync("input.json", "utf8"));
  // With an observer, as on the command line, every write is also turned into a patch.
  const { status, error } = await run(workflow, input, { host, onEvent() {} });
  console.log(error ? `${error.code}: ${error.message}` : status);
} catch (error) {
  if (!error.code) throw error;
  const { code, message } = error.diagnostics?.[0] ?? error;
  console.log(`${code}: ${message}`);
}
