// The limits of docs/reference/limits.md. The sandbox's are in test/sandbox, and the tools' in test/adapters.
import { truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { docket, folder, MAIN, ROOT } from "../support/cli.js";
import { agentNode, document, runSteps } from "../support/workflows.js";
import { runCapped } from "./capped.js";

vi.setConfig({ testTimeout: 900_000 });

const MB = 1024 * 1024;
const times = (count, make = (index) => index) => Array.from({ length: count }, (_, i) => make(i));
const nested = (levels, wrap, inner) => times(levels).reduce(wrap, inner);
const lists = (levels) => nested(levels, (inner) => [inner], 1);
const echo = (label, fields) => ({ node: "tool", label, tool: "echo", ...fields });
const child = (label, workflow) => ({ node: "workflow", label, workflow, input: {} });
const groups = (levels, inner) =>
  nested(levels, (body, index) => ({ node: "group", label: `g${index}`, body }), inner);
const text = (steps, rest) => JSON.stringify(document(steps, rest));
const flow = (steps, rest, input = {}) => ({
  "flow.yaml": text(steps, rest),
  "input.json": JSON.stringify(input),
});
const HEAD = "version: 1\nname: test\nsteps: { node: tool, label: a, tool: echo }\n";

/** Files that each run the next. `steps` gets the next one's name. */
function chain(count, steps) {
  const files = times(count - 1, (index) => [
    `${index + 1}.json`,
    text(index < count - 2 ? steps(`${index + 2}.json`) : echo("last")),
  ]);
  return { ...flow(steps("1.json")), ...Object.fromEntries(files) };
}

/** A loop that replaces `x` with `items` in every round. */
function growing(items, x = 1) {
  const body = { node: "map", label: "m", as: "x", items, body: echo("a"), result: "{item}" };
  return flow({ node: "loop", label: "l", maxIters: 1000, until: "false", body }, {}, { x });
}

/** Named schemas that each refer to the next, as the input's. */
function linked(count, link) {
  const schemas = times(count, (i) => [`S${i}`, link({ $ref: `#/schemas/S${i + 1}` })]);
  const last = { [`S${count}`]: { type: "object" } };
  return flow(echo("z"), { input: "S0", schemas: { ...Object.fromEntries(schemas), ...last } });
}

const inputOf = (schema, value) =>
  flow(echo("a"), { input: { type: "object", properties: { value: schema } } }, { value });
const condition = (length) => flow(echo("a", { when: `"${"x".repeat(length - 8)}" != ""` }));

async function attempt(files) {
  const cwd = folder({ "input.json": {}, ...files });
  const script = join(ROOT, "test/robustness/attempt.mjs");
  const { stdout, stderr } = await runCapped([script], { cwd, heapMB: 1024 });
  return stdout.trim() || stderr;
}

test.each([
  ["a file", /^unreadable-file: .* 8 MB/, () => ({ "flow.yaml": HEAD.padEnd(8 * MB + 1, "#") })],
  [
    "a flat list",
    /^too-large: .* 1000000 values/,
    () => ({ "flow.yaml": `${HEAD}metadata: { a: [${"1,".repeat(3 * MB)}] }` }),
  ],
  [
    "aliases of aliases",
    /^too-large: .* 1000000 values/,
    () => {
      const lines = times(40, (i) => `  - &a${i + 1} [*a${i}, *a${i}]`);
      return { "flow.yaml": `${HEAD}metadata:\n  - &a0 x\n${lines.join("\n")}` };
    },
  ],
  ["open brackets", /^too-large: .* 200 levels/, () => ({ "flow.yaml": "[".repeat(4 * MB) })],
  ["a nested document", /^too-large: .* 200 levels/, () => flow(echo("a", { args: lists(200) }))],
  ["a nested input", /^invalid_input: .* 200 levels/, () => flow(echo("a"), {}, { a: lists(200) })],
  [
    "a nested reply",
    /^invalid_reply: .* 200 levels/,
    () => flow(agentNode("a", { state: { value: [["{a}"]] } }), {}, { a: lists(199) }),
  ],
  [
    "the values of an input",
    /^invalid_input: .* 10000000 values/,
    () => ({ ...flow(echo("a")), "input.json": `{"a":[${"0,".repeat(10_000_000)}0]}` }),
  ],
  ["children by file", /^too-large: .* 32 files/, () => chain(34, (next) => child("c", next))],
  [
    "children that each run two",
    /^too-large: .* 50000 nodes/,
    () => chain(30, (next) => [child("a", next), child("b", next)]),
  ],
  [
    "nodes nested through children",
    /^too-large: Nodes may nest 200 deep/,
    () => chain(32, (next) => groups(190, child("c", next))),
  ],
  [
    "a file that is named many times",
    /^too-large: .* 64 MB/,
    () => ({
      ...flow(times(2000, (i) => agentNode(`a${i}`, { instructions: { file: "long.md" } }))),
      "long.md": "x".repeat(MB),
    }),
  ],
  ["a condition", /^invalid-condition: .* 4000 characters/, () => condition(4001)],
  [
    "a chain of properties in code",
    /^too-large: .* too large to check/,
    () => flow({ node: "code", label: "a", code: `s => s${".a".repeat(50_000)}` }),
  ],
  [
    "a chain of references",
    /^invalid-schema: .* too deep/,
    () => linked(3000, (next) => ({ properties: { a: next } })),
  ],
  ["state that doubles", /^too_large: "x" .* 10000000 values/, () => growing(["{x}", "{x}"])],
  [
    "a result that repeats one list",
    /^too_large: "result" .* 10000000 values/,
    () => flow(echo("a"), { result: times(5000, () => "{x}") }, { x: times(100_000) }),
  ],
  ["state that deepens", /^too_large: "x" .* 400 levels/, () => growing(["{x}"])],
  [
    "texts that double in number",
    /^too_large: "x" .* 268435456 characters/,
    () => growing(["{x}", "{x}"], "x".repeat(MB)),
  ],
  ["a text that doubles", /^too_large: .* 67108864 characters/, () => growing(["{x.0}{x.0}"], "x")],
  [
    "a pattern that backtracks",
    /^invalid_input: .* the pattern "\^\(a\+\)\+\$" takes too long on "aaa/,
    () => inputOf({ pattern: "^(a+)+$" }, `${"a".repeat(60)}!`),
  ],
  [
    "one that backtracks with no group",
    /^invalid_input: .* takes too long/,
    () => inputOf({ pattern: `${"a*".repeat(20)}b` }, "a".repeat(60)),
  ],
])("refused past its limit: %s", async (_, refusal, files) => {
  expect(await attempt(files())).toMatch(refusal);
});

test.each([
  ["a file of 8 MB", () => ({ "flow.yaml": HEAD.padEnd(8 * MB, "#") })],
  ["a list of 150,000 values", () => flow(echo("a", { args: { list: times(150_000) } }))],
  [
    "a list as long in code",
    () => flow({ node: "code", label: "a", code: `s => [${times(15e4)}]` }),
  ],
  ["an enum as long", () => inputOf({ enum: times(150_000) }, 7)],
  ["a condition of 4,000 characters", () => condition(4000)],
  ["32 files of children", () => chain(33, (next) => child("c", next))],
  ["nodes nested 199 deep", () => chain(3, (next) => groups(98, child("c", next)))],
  [
    "50,000 nodes, from a child that is named many times",
    () => ({
      ...flow(times(5000, (i) => child(`c${i}`, "child.json"))),
      "child.json": text(times(9, (i) => echo(`a${i}`))),
    }),
  ],
  [
    "loops and maps nested 60 deep",
    () => {
      const loop = (body, i) => ({
        node: "loop",
        label: `l${i}`,
        maxIters: 9,
        until: "true",
        body,
      });
      const map = (body, i) => ({ node: "map", label: `m${i}`, items: [1], result: 1, body });
      return flow(nested(30, (body, i) => loop(map(body, i), i), echo("a")));
    },
  ],
  ["references that fan out", () => linked(40, (next) => ({ properties: { a: next, b: next } }))],
  [
    "a schema of 5,000 properties",
    () =>
      flow(echo("a"), { input: { properties: { ...times(5000, () => ({ type: "string" })) } } }),
  ],
  [
    "a map of 200,000 items, all asked for at once",
    () => {
      const map = { node: "map", label: "m", items: "{list}", concurrency: 1e9, body: echo("a") };
      return flow(map, {}, { list: times(200_000) });
    },
  ],
  [
    "an input of 200 levels, inside a map's result",
    () => {
      const map = { node: "map", label: "m", items: [1], body: echo("b"), result: ["{a}"] };
      return flow(map, {}, { a: lists(199) });
    },
  ],
])("runs within the limits: %s", async (_, files) => {
  expect(await attempt(files())).toBe("complete");
});

test("at most 10,000 items are under way at once", async () => {
  let open = 0;
  let most = 0;
  let release: () => void;
  const full = new Promise((resolve) => {
    release = resolve;
  });
  async function run() {
    most = Math.max(most, ++open);
    if (open === 10_000) setImmediate(release);
    await full;
    return open--;
  }
  const map = { node: "map", label: "m", items: "{list}", concurrency: 1e9, body: echo("a") };
  const host = { tools: { echo: { repeatable: true, run } } };
  const { status } = await runSteps(map, { input: { list: times(10_050) }, host });
  expect([status, most]).toEqual(["complete", 10_000]);
});

test.each([
  ["input.json", 128, "larger than the limit of 128 MB"],
  ["input.yaml", 8, "too large for YAML"],
])("%s is refused past %i MB", async (name, size, message) => {
  const cwd = folder({ ...flow({ node: "code", label: "a", code: "s => 1" }), [name]: "a: 1\n" });
  truncateSync(join(cwd, name), size * MB + 1);
  const { code, stderr } = await docket(["run", "flow.yaml", "--input", name], { cwd });
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});

const doubling = times(50, () => ({ op: "copy", from: "/input/x", path: "/input/x/-" }));

test.each([
  [
    "more than 1000000 values",
    [
      { name: "a", input: { x: [1] } },
      { name: "b", extends: "a", patch: doubling },
    ],
  ],
  ["More than 200 scenarios", times(8000, (i) => ({ name: `s${i}`, extends: `s${i + 1}` }))],
])("a scenario file is refused with: %s", async (message, scenarios) => {
  const cwd = folder({
    ...flow(echo("a")),
    "a.scenarios.json": { workflow: "flow.yaml", scenarios },
  });
  const { code, stderr } = await runCapped([MAIN, "test"], { cwd, heapMB: 1024 });
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test("what a script prints is cut at 20,000 characters", async () => {
  const code = "console.log('x'.repeat(1e6))";
  const agent = async ({ history }) =>
    history.length === 0
      ? { toolCalls: [{ id: "1", name: "eval", args: { code } }] }
      : { value: history[0].results[0].value };
  const { output } = await runSteps(agentNode("a", { tools: ["eval"] }), { host: { agent } });
  expect(output.a).toMatch(/^x{20000}[^x].{0,200}$/s);
});

test("piped JSON may be as large as a file of it", async () => {
  const cwd = folder(flow({ node: "code", label: "a", code: "s => 1" }, { result: "{b.length}" }));
  const stdin = JSON.stringify({ b: "x".repeat(9 * MB) });
  const { stdout } = await docket(["run", "flow.yaml", "--input", "-"], { cwd, stdin });
  expect(Number(stdout)).toBe(9 * MB);
});
