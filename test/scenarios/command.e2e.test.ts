// The options of `docket test`, and the same scenarios inside a test runner.
import { spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { loadScenarios, testScenarios } from "../../src/testing.js";
import { askNode } from "../runtime/journaled.js";
import { docket, folder, MAIN, ROOT } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";

const FILES = {
  "flow.json": document(askNode("q")),
  "good.scenarios.json": {
    workflow: "flow.json",
    scenarios: [
      { name: "Says yes", replies: { q: { value: true } } },
      { name: "<silent> & \u001b[31m" },
    ],
  },
};
const BROKEN = {
  "bad.scenarios.yaml": "workflow: [",
  "lost.scenarios.json": { workflow: "nowhere.yaml", scenarios: [{ name: "yes again" }] },
};

test("broken files give exit 2, and hide no other file's results", async () => {
  const { code, stdout, stderr } = await docket(["test"], { cwd: folder({ ...FILES, ...BROKEN }) });
  expect(code).toBe(2);
  expect(stdout).toContain("✓ Says yes\n  ✗ <silent> & \\u001b[31m\n");
  expect(stdout).toContain("1 passed, 1 failed, 2 files with errors");
  expect(stderr).toMatch(/bad\.scenarios\.yaml:1:\d+ error.*Cannot read nowhere\.yaml/s);
});

test("run --scenario minds a broken file only if the scenario may be in it", async () => {
  const cwd = folder({ ...FILES, ...BROKEN });
  const runScenario = (name) => docket(["run", "flow.json", "--scenario", name], { cwd });
  expect((await runScenario("Says yes")).code).toBe(0);
  expect((await runScenario("other")).stderr).toContain("bad.scenarios.yaml:1:");
});

test("a filter picks scenarios by name, and running none is an error", async () => {
  const cwd = folder({ ...FILES, "empty/note.txt": "" });
  const picked = await docket(["test", "--filter", "YES", "--json"], { cwd });
  expect([picked.code, picked.json().passed, picked.json().failed]).toEqual([0, 1, 0]);
  for (const args of [["-t", "maybe"], ["empty"], ["missing.yaml"], ["flow.json"]]) {
    expect((await docket(["test", ...args], { cwd })).code).toBe(2);
  }
});

test("--exact takes the filter as a whole name", async () => {
  const scenarios = ["yes", "yes again", "Yes"].map((name) => ({ name }));
  const cwd = folder({
    "flow.yaml": "version: 1\nname: a\nsteps: { node: code, label: one, code: s => 1 }",
    "flow.scenarios.json": JSON.stringify({ workflow: "flow.yaml", scenarios }),
  });
  const picked = await docket(["test", "--filter=yes", "--exact", "--json"], { cwd });
  expect(picked.json().scenarios).toMatchObject([{ name: "yes", passed: true }]);
  for (const args of [["--filter=again", "--exact"], ["--exact"]]) {
    expect((await docket(["test", ...args], { cwd })).code).toBe(2);
  }
});

test("--junit counts failures and broken files apart, and keeps names as text", async () => {
  const cwd = folder({ ...FILES, ...BROKEN });
  await docket(["test", "--junit", "reports/out.xml"], { cwd });
  const xml = readFileSync(join(cwd, "reports/out.xml"), "utf8");
  expect(xml).toContain('<testsuites tests="4" failures="1" errors="2">');
  expect(xml).toContain('<failure message="status: expected complete, got waiting');
  expect(xml).not.toContain("<silent>");
  expect(xml).not.toContain("\u001b");
});

test("--watch runs again when a prompt's file changes, and outlives a broken scenario file", async () => {
  const scenarios = [
    {
      name: "pinned",
      replies: { a: { value: "" } },
      requests: { a: { instructions: "One.", state: {}, tools: [] } },
    },
  ];
  const cwd = folder({
    "prompts/a.txt": "One.",
    "flows/flow.json": document(agentNode("a", { instructions: { file: "../prompts/a.txt" } })),
    "tests/a.scenarios.json": { workflow: "../flows/flow.json", scenarios },
  });
  const child = spawn(process.execPath, [MAIN, "test", "tests", "--watch"], { cwd });
  onTestFinished(() => void child.kill());
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const shows = (text) => vi.waitFor(() => expect(output).toContain(text), { timeout: 30_000 });

  await shows("1 passed, 0 failed");
  writeFileSync(join(cwd, "prompts/a.txt"), "Two.");
  await shows('expected "One.", got "Two."');
  writeFileSync(join(cwd, "tests/b.scenarios.yaml"), "workflow: [");
  await shows("0 passed, 1 failed, 1 file with errors");
  writeFileSync(join(cwd, "prompts/a.txt"), "One.");
  await shows("1 passed, 0 failed, 1 file with errors");
});

test("a loaded scenario has what it extends, and can be run again whatever is done to it", async () => {
  const scenarios = await loadScenarios(join(ROOT, "examples/vendor-review"));
  const missing = scenarios.find(({ name }) => name === "Missing evidence");
  expect(missing.input.sources).toHaveLength(2);
  missing.input.sources.length = 0;
  for (const { call } of (await missing.run()).events) call?.request.state.sources?.pop();
  expect(await missing.run()).toMatchObject({ passed: true, result: { status: "escalated" } });
});

test("a failing scenario is a failing test, with its problems and its place", async () => {
  const bodies = [];
  await testScenarios((_, body) => bodies.push(body), folder(FILES));
  await bodies[0]();
  await expect(bodies[1]()).rejects.toThrow(/got waiting.*\nin .*good\.scenarios\.json:12:5/);
});

describe("the vendor review, as tests of vitest", () =>
  testScenarios(test, "examples/vendor-review"));
