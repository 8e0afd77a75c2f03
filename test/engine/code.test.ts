import { join } from "node:path";
import { expect, test } from "vitest";
import { load, run } from "../../src/index.js";
import { folder } from "../support/cli.js";
import { runSteps } from "../support/workflows.js";

const HEAD = "version: 1\nname: test\nsteps:\n  - node: code\n    label: c\n";

test.each([
  [
    "a block",
    "    code: |\n      s => {\n        const a = 1;\n        throw new Error('no' + a);\n      }\n",
    "flow.yaml:9:",
  ],
  ["one line", "    code: \"s => { throw new Error('no') }\"\n", "flow.yaml:6:"],
  ["a file", "    code: { file: step.js }\n", "step.js:3:"],
])("an error in code written as %s points at its line", async (_, code, place) => {
  const directory = folder({
    "flow.yaml": HEAD + code,
    "step.js": "// Fails.\r\ns => {\r\n  throw new Error('no');\r\n};\r\n",
  });
  const { error } = await run(await load(join(directory, "flow.yaml")));
  expect(error.message.slice(0, place.length)).toBe(place);
  expect(error.message).toContain("no");
});

test.each([
  "s => s.a + s['b']",
  "({ a, ...rest }) => a + rest.b",
  "s => { const { a } = s; const t = s; return a + t.b }",
  "s => ['a', 'b'].reduce((sum, key) => sum + s[key], 0)",
  "s => s.hasOwnProperty('b') ? s.a + 2 : 0",
  "function () { return arguments[0].a + arguments[0].b }",
  "(s = {}) => s.a + s.b",
  "(s, b = s.b) => s.a + b",
  "s => (({ s }) => s.a + s.b)({ s })",
  "s => { s.a += 0; return s?.a + (s).b }",
  "(() => { const two = (s) => s.b; return (s) => s.a + two(s) })()",
])("%s sees every key that it reads", async (code) => {
  const { output } = await runSteps(
    { node: "code", label: "sum", code },
    { input: { a: 1, b: 2 } },
  );
  expect(output.sum).toBe(3);
});
