// Cases as other tools write them.
import { join } from "node:path";
import { expect, test } from "vitest";
import { readCases } from "../../src/evaluation/cases/cases.js";
import { findJudge } from "../../src/evaluation/lift.js";
import { docket, folder } from "../support/cli.js";
import { document } from "../support/workflows.js";
import { judgeNode, TOPIC, workflowOf, yesNo } from "./judges.js";

/** Each case as its text and its labels. */
async function read(name, content, { node = TOPIC, ...options } = {}) {
  const { definition } = await workflowOf([node]);
  const file = join(folder({ [name]: content }), name);
  const cases = await readCases(definition, findJudge(definition, "triage"), file, options);
  return cases.map(({ state, expected }) => [state.text, ...expected.flatMap(Object.values)]);
}

const lines = (...rows) => rows.map((row) => JSON.stringify(row)).join("\n");
const scale = (...criteria) =>
  judgeNode({ stars: { type: "integer", description: "How good?", criteria } });
const STARS = scale("1", "2", "3", "4", "5");
const features = [{ name: "text" }, { name: "expected", type: { names: ["other", "refund"] } }];

test.each([
  [
    "nested.jsonl",
    lines({ item: { text: "a", label: "refund" } }, { item: { text: "b", label: "other" } }),
    { expected: "item.label" },
  ],
  [
    "ideal.jsonl",
    lines({ text: "a", ideal: ["refund"] }, { text: "b", ideal: "other" }),
    { expected: "ideal" },
  ],
  ["lists.csv", ",text,expected\n0,a,['refund']\n1,b,['other']", {}],
  ["numbers.csv", "text,expected\na,1.0\nb,0.0", { labels: { 0: "other", 1: "refund" } }],
  ["columns.json", { text: { 0: "a", 1: "b" }, expected: { 0: "refund", 1: "other" } }, {}],
  ["lists.json", { text: ["a", "b"], expected: ["refund", "other"] }, {}],
  [
    "split.json",
    {
      columns: ["text", "expected"],
      index: [0, 1],
      data: [
        ["a", "refund"],
        ["b", "other"],
      ],
    },
    {},
  ],
  ["index.json", { 0: { text: "a", expected: "refund" }, 1: { text: "b", expected: "other" } }, {}],
  [
    "viewer.json",
    { features, rows: [{ row: { text: "a", expected: 1 } }, { row: { text: "b", expected: 0 } }] },
    {},
  ],
])("%s gives the same two cases", async (name, content, options) => {
  expect(await read(name, content, options)).toEqual([
    ["a", "refund"],
    ["b", "other"],
  ]);
});

test("a level's text wins over its number, except in a recorded case", async () => {
  expect(await read("a.csv", "text,expected\na,2\nb,5.0", { node: STARS })).toEqual([
    ["a", 1],
    ["b", 4],
  ]);
  const rows = lines({ text: "a", expected: 2 }, { text: "b", expected: 2, $source: "run triage" });
  expect(await read("a.jsonl", rows, { node: STARS })).toEqual([
    ["a", 1],
    ["b", 2],
  ]);
});

test("pandas' floats are booleans, and its gaps are not scored", async () => {
  const node = judgeNode({ a: yesNo(), b: yesNo() });
  expect(
    await read("a.csv", "text,expected.a,expected.b\nx,1.0,NaN\ny,0.0,True", { node }),
  ).toEqual([
    ["x", true],
    ["y", false, true],
  ]);
});

test("a long id keeps its digits, and a quoted cell keeps its lines", async () => {
  expect(await read("a.jsonl", '{"text": 1234567890123456789, "expected": "other"}')).toEqual([
    ["1234567890123456789", "other"],
  ]);
  expect(await read("a.csv", 'text,expected\n"Hello, you\nthere",other')).toEqual([
    ["Hello, you\nthere", "other"],
  ]);
});

test.each([
  [
    "quotes.tsv",
    'text\texpected\n"a\trefund\nb\tother\nc"\tother',
    {},
    "row 2: A quote opens here",
  ],
  [
    "quotes.csv",
    'text,expected\nz,other\n"a,refund\nb,other\n5",other',
    {},
    "row 3: A quote opens here",
  ],
  ["last.tsv", 'expected\ttext\nrefund\t"a\nother\tb\nother\tc"', {}, "row 2: A quote opens here"],
  ["lines.json", lines({ text: "a" }, { text: "b" }), {}, "Name it .jsonl"],
  ["list.jsonl", [{ text: "a" }], {}, "name it .json."],
  ["classes.csv", "text,expected\na,1", {}, '--labels "0=refund,1=delivery,2=other"'],
  ["zero.csv", "text,expected\na,0", { node: STARS }, 'is 0, which may be "1"'],
  [
    "rated.csv",
    "text,expected\na,1",
    { node: scale("1 - poor", "2 - good") },
    'could be "1 - poor" or "2 - good"',
  ],
])("%s is refused with its cause", async (name, content, options, cause) => {
  await expect(read(name, content, options)).rejects.toThrow(cause);
});

test("--labels names the classes in order", async () => {
  const cwd = folder({
    "flow.json": document([TOPIC]),
    "cases.csv": "text,expected\na,1",
    "host.mjs": 'export default { judge: () => ({ value: { topic: "refund" } }) };',
  });
  const flags =
    "--node triage --cases cases.csv --host host.mjs --labels other,refund --json".split(" ");
  const { json } = await docket(["eval", "flow.json", ...flags], { cwd });
  expect(json().questions.topic.confusion).toEqual({ refund: { refund: 1 } });
});

test.each([
  ['expected, text\nrefund, a\nother, "b, c"\n', "a"],
  ['"expected", "text"\n"refund", "a"\n"other", "b, c"\n', "a"],
  ["Cases\ntext  | expected\na     | refund\nb, c  | other\n", "a"],
  ['text | expected\n"a" b | refund\nb, c | other\n', '"a" b'],
  ['expected,text\nrefund, a\nother,"b, c"\n', " a"],
])("spaces beside a separator are layout only if the header has them: %j", async (table, first) => {
  expect(await read("cases.csv", table)).toEqual([
    [first, "refund"],
    ["b, c", "other"],
  ]);
});
