// Runs AgentRun v2's public cases and workflows against the built package:
//   npm run test:agentrun -- DIR
// DIR holds cases/*.json and workflows/*.json, or is itself a folder of cases.
import { deepStrictEqual, equal, fail, ok } from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { DocketError } from "../../../dist/base/errors.js";
import { toYaml } from "../../../dist/load/agentrun/yaml.js";
import { objectSource } from "../../../dist/load/source.js";
import { load, parse } from "../../../dist/runtime/load.js";
import { run } from "../../../dist/runtime/run.js";
import { agreeableHost, scriptedHost } from "./hosts.mjs";

const readJson = (file) => JSON.parse(readFileSync(file, "utf8"));

function jsonFiles(folder) {
  if (!existsSync(folder)) return [];
  const names = readdirSync(folder).filter((name) => /(?<!\.input)\.json$/.test(name));
  return names.sort().map((name) => join(folder, name));
}

const withoutEngineKeys = (value) =>
  value?.constructor === Object
    ? Object.fromEntries(Object.entries(value).filter(([key]) => !key.includes("$")))
    : value;

async function outcomeOf(document, input, host) {
  try {
    return await run(await parse(document()), input, { host });
  } catch (error) {
    if (!(error instanceof DocketError)) throw error;
    return { status: "refused", error };
  }
}

async function checkOutcome(document, { workflow, input, script = {}, expected }) {
  const { host, unscripted } = scriptedHost(workflow, script);
  const result = await outcomeOf(document, input, host);
  const found = `${result.status}${result.error ? `: ${result.error.message}` : ""}`;
  if (!expected.valid) return equal(result.status, "refused", `expected a refusal, but ${found}`);
  // A reply that the script lacks would otherwise pass for the failure that a case expects.
  if (unscripted.length > 0) fail(`the script has no reply for ${unscripted.join(", ")}`);
  const allowed = expected.outcome === "failed" ? ["failed", "refused"] : [expected.outcome];
  ok(allowed.includes(result.status), `expected ${expected.outcome}, but ${found}`);
  if (result.status === "escalated") equal(result.escalation.kind, expected.escalation.kind);
  if (result.status !== "complete") return;
  deepStrictEqual(withoutEngineKeys(result.output), withoutEngineKeys(expected.output ?? null));
  for (const [key, value] of Object.entries(expected.state ?? {})) {
    deepStrictEqual({ [key]: result.state[key] }, { [key]: value });
  }
}

/** A case must pass as it is written, and again as the YAML that `docket import` makes of it. */
async function checkCase(file) {
  const data = readJson(file);
  await checkOutcome(() => data.workflow, data);
  await checkOutcome(() => toYaml(objectSource(data.workflow, file).source), data);
}

async function checkWorkflow(file) {
  const input = readJson(file.replace(/\.json$/, ".input.json"));
  const result = await run(await load(file), input, { host: agreeableHost(readJson(file)) });
  ok(["complete", "escalated"].includes(result.status), result.error?.message);
}

const [directory] = process.argv.slice(2);
if (!directory) {
  console.error("Usage: npm run test:agentrun -- DIR");
  process.exit(2);
}
const checks = [
  ...[directory, join(directory, "cases")].flatMap(jsonFiles).map((file) => [file, checkCase]),
  ...jsonFiles(join(directory, "workflows")).map((file) => [file, checkWorkflow]),
];
let failed = 0;
for (const [file, check] of checks) {
  try {
    await check(file);
  } catch (error) {
    failed++;
    console.log(`FAIL ${basename(file)}: ${error.message}`);
  }
}
if (checks.length === 0) console.error(`There are no cases in ${directory}.`);
console.log(`${checks.length - failed} passed, ${failed} failed`);
process.exitCode = failed > 0 || checks.length === 0 ? 1 : 0;
