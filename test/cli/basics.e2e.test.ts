import { join } from "node:path";
import { expect, test } from "vitest";
import { docket, folder, ROOT } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";

const VENDOR_REVIEW = join(ROOT, "examples/vendor-review/vendor-review.yaml");

test("validate prints the place, the code and the source line, and exits 2", async () => {
  const cwd = folder({ "flow.yaml": "version: 1\nname: x\nstpes: []\n" });
  const { code, stdout } = await docket(["validate", "flow.yaml"], { cwd });
  expect(code).toBe(2);
  expect(stdout).toContain(
    'flow.yaml:3:1 error unknown-key: "stpes" is not a known key. Did you mean "steps"?\n  3 | stpes: []\n    | ^',
  );
  expect((await docket(["validate", "flow.yaml", "--json"], { cwd })).json()).toEqual({
    diagnostics: [
      {
        severity: "error",
        code: "unknown-key",
        message: expect.any(String),
        file: "flow.yaml",
        line: 3,
        column: 1,
        endLine: 3,
        endColumn: 6,
      },
    ],
  });
});

test("a warning fails validate only with --strict", async () => {
  const cwd = folder({ "flow.yaml": "version: 1\nname: Order #12\nsteps: []\n" });
  expect((await docket(["validate", "flow.yaml"], { cwd })).code).toBe(0);
  expect((await docket(["validate", "flow.yaml", "--strict"], { cwd })).code).toBe(2);
});

test("run takes a host, an input file and --set, whose values follow the schema", async () => {
  const input = {
    type: "object",
    properties: { zip: { type: "string" }, count: { type: "integer" }, user: {} },
  };
  const cwd = folder({
    "flow.json": document(agentNode("echo", { state: "{$}", out: {} }), {
      input,
      result: "{echo}",
    }),
    "input.json": '\uFEFF{ "count": 1, "user": { "id": 7 } }\r\n',
    "host.mjs":
      "setInterval(() => {}, 1000); export default { agent: async ({ state }) => ({ value: state }) };",
  });
  const sets = ["zip=12345", "count=3", "user.note=a=b"].flatMap((assignment) => [
    "--set",
    assignment,
  ]);
  const { code, json } = await docket(
    ["run", "flow.json", "--host", "host.mjs", "--input", "input.json", ...sets],
    { cwd },
  );
  expect(code).toBe(0);
  expect(json()).toEqual({ zip: "12345", count: 3, user: { id: 7, note: "a=b" } });
});

test.each([
  ["Full pilot", 0, "complete"],
  ["Reviews exhausted", 1, "failed"],
  ["Missing evidence", 3, "escalated"],
])("run --scenario %j exits %i", async (name, exit, status) => {
  const { code, json } = await docket(["run", VENDOR_REVIEW, "--scenario", name, "--json"]);
  expect([code, json().status]).toEqual([exit, status]);
});

test.each([
  [["run", "gone.yaml"], "no such file"],
  [["run", VENDOR_REVIEW], 'needs "vendor"'],
  [["run", VENDOR_REVIEW, "--scenario", "Ful pilot"], 'Did you mean "Full pilot"'],
  [["run", VENDOR_REVIEW, "--set", "vendor"], "NAME=VALUE"],
  [["run", VENDOR_REVIEW, "--host", "gone.mjs"], "gone.mjs"],
  [["run", VENDOR_REVIEW, "--nope"], "unknown option"],
])("%j exits 2 with a message and no stack", async (args, message) => {
  const { code, stderr } = await docket(args);
  expect(code).toBe(2);
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test("a result's control characters do not reach the terminal", async () => {
  const cwd = folder({ "flow.json": document([], { result: "a\u001b[2Jb" }) });
  expect((await docket(["run", "flow.json"], { cwd })).stdout).toBe("a\\u001b[2Jb\n");
});

test("run --scenario applies the scenario's models and budget", async () => {
  const scenario = {
    name: "lifted",
    models: { agent: "big" },
    budget: { agentTurns: 1 },
    replies: { a: { value: "" } },
  };
  const cwd = folder({
    "flow.json": document(agentNode("a"), { budget: { agentTurns: 0 } }),
    "flow.scenarios.json": { workflow: "flow.json", scenarios: [scenario] },
  });
  expect((await docket(["run", "flow.json", "--scenario", "lifted"], { cwd })).code).toBe(0);
  expect((await docket(["show", "last", "--jsonl"], { cwd })).stdout).toContain('"model":"big"');
});

test("with --json, a command that is used wrongly still prints one JSON value", async () => {
  const { code, json } = await docket(["run", "--json"]);
  const error = { code: "invalid_usage", message: "missing required argument 'file'" };
  expect([code, json()]).toEqual([2, { error }]);
});
