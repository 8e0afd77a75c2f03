import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { evaluate } from "../../src/testing.js";
import { folder } from "../support/cli.js";
import { agentNode } from "../support/workflows.js";
import { firstOptions, judgeNode, oneOf, recording, TOPIC, workflowOf, yesNo } from "./judges.js";

async function read(name, content, { steps = [TOPIC], rest = {}, ...options } = {}) {
  const host = recording(firstOptions);
  const file = join(folder({ [name]: content }), name);
  const workflow = await workflowOf(steps, rest);
  try {
    const evaluation = await evaluate(workflow, "triage", file, { host, ...options });
    return { ...evaluation, states: host.requests.map(({ state }) => state) };
  } catch (error) {
    expect(host.requests).toEqual([]);
    return { code: error.code, message: error.message.replaceAll(file, name) };
  }
}

const [A, B] = ['My "money", now; 返金', "Two\nlines"];
const [CELL_A, CELL_B] = ['"My ""money"", now; 返金"', '"Two\nlines"'];
const CASES = [
  { text: A, expected: "refund" },
  { text: B, expected: "other" },
];
const table = (separator, header = ["text", "expected"]) =>
  [header, [CELL_A, "refund"], [CELL_B, "other"]].map((row) => row.join(separator)).join("\n");

test.each([
  ["plain.csv", table(",")],
  ["tabs.tsv", table("\t")],
  ["semicolons.csv", table(";")],
  ["windows.CSV", `\ufeff${table(",").replaceAll("\n", "\r\n")}\r\n`],
  ["headers.csv", table(",", ["Text ", " EXPECTED"])],
  ["labels.csv", table(",").replace("refund", "REFUND").replace("other", " Other")],
  ["title.csv", `Expected\nTickets, as of May;\n;\n${table(";")}\n;\n\n`],
  ["columns.csv", `,notes,expected,text,\n,x,refund,${CELL_A},\n,,other,${CELL_B}`],
  ["lines.jsonl", `\ufeff${CASES.map((each) => JSON.stringify(each)).join("\r\n\r\n")}\n`],
  ["list.json", CASES],
  ["object.yml", { cases: CASES }],
  ["nested.json", CASES.map(({ text, expected }) => ({ state: { text }, expected }))],
  ["by-id.yaml", CASES.map(({ text, expected }) => ({ text, expected: { topic: expected } }))],
])("%s gives the same two cases", async (name, content) => {
  const { states, questions } = await read(name, content);
  expect(states).toEqual([{ text: A }, { text: B }]);
  expect(questions.topic.confusion).toEqual({ refund: { refund: 1 }, other: { refund: 1 } });
});

test.each([
  [
    "a.csv",
    'Title\n\ntext,expected\n"a\nb",refund\nc,refnud',
    /^a.csv, row 5: .* but is "refnud". Did you mean "refund"\?$/,
  ],
  ["a.csv", "text,expected\na,", /row 2: It has no answer at "expected"/],
  [
    "a.csv",
    "text,category\na,refund",
    /no column "expected", only "text" and "category".*--expected/,
  ],
  ["a.csv", "txt,expected\na,refund", /row 2: .*"text" is not set/],
  ["a.csv", "text,expected\na, b,refund", /row 2: It has 3 cells, and the header 2/],
  ["a.csv", 'text,expected\na,refund\n"b,other\nc,other', /row 3: A quote is never closed/],
  ["a.tsv", 'text\texpected\n"a\trefund\nb\tother\n5" disk\tother', /row 2: A quote is never/],
  ["a.csv", "text,Text ,expected\na,b,refund", /Two columns are named "Text"/],
  ["a.csv", "text,expected.topik\na,refund", /no question "topik"/],
  ["a.csv", "text,expected\n", /a.csv has no cases/],
  ["a.csv", "", /a.csv has no cases/],
  ["a.yaml", "# none yet\n", /a.yaml has no cases/],
  ["a.yaml", "- { text: a, expected: other }\n\n- text: b\n  expected: 3", /case 2 \(line 3\)/],
  ["a.jsonl", '\n{"text": "a"', /a.jsonl, row 2: Each line must be JSON/],
  ["a.json", ["refund"], /case 1: A case is an object, but this is text/],
  ["a.json", { rows: [] }, /must be a list of cases/],
  ["a.xlsx", "PK", /Save the cases as .csv/],
])("bad input is refused before any call: %s %j", async (name, content, message) => {
  expect(await read(name, content)).toEqual({
    code: "invalid_cases",
    message: expect.stringMatching(message),
  });
});

test("all the bad rows are counted, and the first ten named", async () => {
  const { message } = await read("a.csv", `text,expected\n${"a,no\n".repeat(12)}`);
  expect(message.split("\n")).toHaveLength(11);
  expect(message).toMatch(/And 2 more bad cases.$/);
});

test("options that look like other things are ordinary names", async () => {
  const options = ["yes", "no", "1", "__proto__", "返金", "On", "on"];
  const steps = [judgeNode({ topic: oneOf(...options) })];
  const files = {
    "a.csv": `text,expected\n${options.map((option) => `a,${option}`).join("\n")}`,
    "a.yaml": options.map((option) => `- { text: a, expected: ${option} }`).join("\n"),
  };
  for (const [name, content] of Object.entries(files)) {
    const { labels } = (await read(name, content, { steps })).questions.topic;
    expect(options.map((option) => labels[option].support)).toEqual(options.map(() => 1));
  }
});

test("several questions each have a column, in which a blank is not scored", async () => {
  const level = { type: "integer", description: "How bad?", criteria: ["Mild", "Grave"] };
  const steps = [judgeNode({ urgent: yesNo(), level })];
  const content = "text,Gold.Urgent,gold.level\na,TRUE,0\nb,no,grave\nc,,1.0";
  const { questions } = await read("a.csv", content, { steps, expected: "gold" });
  expect(questions.urgent).toMatchObject({ total: 2, correct: 1 });
  expect(questions.level).toMatchObject({ total: 3, correct: 1 });
  const { message } = await read("a.csv", "text,expected\na,true", { steps });
  expect(message).toMatch(/give expected.urgent or expected.level/);
});

test("a judge that reads the whole state is not shown the answers", async () => {
  const steps = [{ ...TOPIC, state: "{$}" }];
  const { states } = await read("a.csv", "a,b,expected,$note\nx,y,other,z", { steps });
  expect(states).toEqual([{ a: "x", b: "y" }]);
});

test("a judge that reads a key named expected needs the answers elsewhere", async () => {
  const steps = [{ ...TOPIC, state: ["expected"] }];
  const content = "expected,$expected\nx,other";
  expect((await read("a.csv", content, { steps })).states).toEqual([{ expected: "x" }]);
  const { message } = await read("a.csv", content, { steps, expected: "expected" });
  expect(message).toMatch(/reads "expected", so that cannot hold the right answers/);
});

describe("cells take their type from the schemas", () => {
  const input = {
    type: "object",
    required: ["zip", "amount", "isVip", "tags"],
    properties: {
      zip: { type: "string" },
      amount: { type: "number" },
      isVip: { type: "boolean" },
      tags: { type: "array" },
      note: { type: "string" },
      plan: { enum: ["free", "team"], default: "free" },
    },
  };
  const out = { type: "object", required: ["words"], properties: { words: { type: "integer" } } };
  const state = ["zip", "amount", "isVip", "tags", "note?", "plan", "draft"];
  const steps = [agentNode("draft", { out }), { ...TOPIC, state }];
  const typed = (row) =>
    read("a.csv", `zip;amount;Is VIP;tags;note;plan;Draft.Words;expected\n${row};other`, {
      steps,
      rest: { input },
    });

  test("of the input and of earlier nodes", async () => {
    expect((await typed('01234;12,5;TRUE;["a"];;Team;7')).states).toEqual([
      {
        zip: "01234",
        amount: 12.5,
        isVip: true,
        tags: ["a"],
        note: null,
        plan: "team",
        draft: { words: 7 },
      },
    ]);
  });

  test.each([
    ["1,250.5", 1250.5],
    ["1.250,5", 1250.5],
    ["1\u202f250", 1250],
    ["1.250", 1.25],
    ["0,125", 0.125],
  ])("and %s is the number %d", async (cell, number) => {
    expect((await typed(`1;${cell};no;[];;;7`)).states[0].amount).toBe(number);
  });

  test("and a blank takes the input's default", async () => {
    expect((await typed("1;1;no;[];n;;7")).states[0].plan).toBe("free");
  });

  test.each([
    ["1;1,234;no;[];;;7", /"amount" must be a number, but is "1,234"/],
    ["1;1;maybe;[];;;7", /"Is VIP" must be true or false/],
    ["1;1;no;a, b;;;7", /"tags" must be a list.*JSON/],
  ])("and %s is refused", async (row, message) => {
    expect((await typed(row)).message).toMatch(message);
  });

  test("of a map's item, through a child's input", async () => {
    const sizes = { type: "array", items: { type: "integer" } };
    const child = { version: 1, name: "child", steps: { ...TOPIC, state: ["size"] } };
    const body = { node: "workflow", label: "child", workflow: child, input: { size: "{item}" } };
    const { states } = await read("a.csv", "size,expected\n3,other", {
      steps: [{ node: "map", label: "each", items: "{sizes}", body }],
      rest: { input: { type: "object", required: ["sizes"], properties: { sizes } } },
    });
    expect(states).toEqual([{ size: 3 }]);
  });
});

test("a cell of several lines may start with a quotation", async () => {
  const { states } = await read("a.csv", 'text,expected\n"""No"",\nshe said",other');
  expect(states).toEqual([{ text: '"No",\nshe said' }]);
});
