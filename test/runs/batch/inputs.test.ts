import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "../../../src/index.js";
import { csvLine } from "../../../src/rows/csv.js";
import { readInputs } from "../../../src/runs/batch/inputs.js";
import { folder } from "../../support/cli.js";
import { agentNode, document } from "../../support/workflows.js";

const INPUT = {
  type: "object",
  required: ["zip", "amount"],
  properties: {
    zip: { type: "string" },
    amount: { type: "number" },
    rush: { type: "boolean", default: false },
    buyer: { type: "object", properties: { age: { type: "integer" } } },
  },
};

async function read(name, content, { rest = { input: INPUT }, ...options } = {}) {
  const workflow = await parse(document(agentNode("say", { state: ["zip"] }), rest));
  const source = join(folder({ [name]: content }), name.split("/")[0]);
  return readInputs(workflow, source, { withFiles: (input) => input, ...options }).inputs;
}

const ROWS = [
  { zip: "01234", amount: 1.5, rush: true },
  { zip: "9", amount: 2 },
];

test.each([
  ["rows.csv", "zip,amount,rush\n01234,1.5,true\n9,2,\n"],
  ["rows.CSV", "\uFEFFDecember\r\n\r\nZip;Amount;Rush\r\n01234;1,5;YES\r\n;;\r\n9;2;\r\n"],
  ["rows.tsv", "zip\tamount\trush\n01234\t1.5\ttrue\n9\t2"],
  ["rows.jsonl", ROWS.map((row) => JSON.stringify(row)).join("\r\n\r\n")],
  ["rows.json", ROWS],
  ["rows.yaml", { inputs: ROWS }],
])("%s gives the same inputs as the others", async (name, content) => {
  expect(await read(name, content)).toEqual(ROWS);
});

test("a row of totals is refused, but not a row that only has the word", async () => {
  const table = "zip;amount\n1;1,5\n2;2\nTotal;";
  await expect(read("a.csv", `${table}3,5`)).rejects.toThrow(/row 4: It is the total/);
  expect(await read("a.csv", `${table}7`)).toHaveLength(3);
});

test("among decimal commas, a point that may group thousands is refused, except in text", async () => {
  await expect(read("a.csv", "zip;amount\n1;12,5\n2;1.400")).rejects.toThrow(
    /row 3: "amount" is "1.400", which is ambiguous, as row 2 has a decimal comma. Write 1400/,
  );
  expect(await read("a.csv", "zip;amount\n1,5;12.5\n2;1.400")).toMatchObject([{}, { amount: 1.4 }]);
  expect(await read("a.csv", "zip;amount\n1.400;1.400,5")).toEqual([
    { zip: "1.400", amount: 1400.5 },
  ]);
});

test("a dotted column reaches inside a known key, and any other is one key", async () => {
  expect(await read("a.csv", "zip,amount,Buyer.Age,No. of items\n1,2,30,4")).toEqual([
    { zip: "1", amount: 2, buyer: { age: 30 }, "No. of items": "4" },
  ]);
});

test("with no schema, cells stay text and the header is known by what the nodes read", async () => {
  expect(await read("a.csv", "Orders\nZIP;n\n01;2", { rest: {} })).toEqual([{ zip: "01", n: "2" }]);
  await expect(read("a.csv", "postcode,n\n01,2", { rest: {} })).rejects.toThrow(/row 2: .*"zip"/);
});

test("shared values have their types, and replace a row's own", async () => {
  const inputs = await read("a.csv", "zip,amount\n1,2", { shared: { amount: "7", rush: "true" } });
  expect(inputs).toEqual([{ zip: "1", amount: 7, rush: true }]);
});

test("where the input takes no file, each file of a folder is an input", async () => {
  expect(await read("in/a.yaml", "{ zip: x, amount: 1 }")).toEqual([{ zip: "x", amount: 1 }]);
  await expect(read("in/a.pdf", "%PDF")).rejects.toThrow(/a\.pdf: .*--as/);
});

test("every bad row is named, with its cause", async () => {
  await expect(read("a.csv", "zip,amount\n1,2\n1,lots\n1,\n")).rejects.toThrow(
    /a\.csv, row 3: "amount" must be a number, but is "lots".*\n.*a\.csv, row 4: .*"amount"/,
  );
  await expect(read("a.jsonl", "[1]")).rejects.toThrow("row 1: An input is an object");
  await expect(read("a.csv", "zip,amount\n")).rejects.toThrow("a.csv has no rows");
});

test("text that a spreadsheet would run stays text, and reads back as it was", async () => {
  const texts = ["=1+1", "+a", "-a", "@a", "\t=a", " =a", "＝a", "'=a", "'tis", 'a,"b"\nc', "a;=b"];
  expect(csvLine(["=1+1", " @a", -5, null, { a: 1 }, "a;=b"])).toBe(
    `'=1+1,' @a,-5,,"{""a"":1}","a;=b"\n`,
  );
  const text = [["runId", "zip"], ...texts.map((zip) => ["r", zip])]
    .map((row) => csvLine(row))
    .join("");
  expect((await read("a.csv", text, { rest: {} })).map(({ zip }) => zip)).toEqual(texts);
  expect(await read("a.csv", "zip\n'@a", { rest: {} })).toEqual([{ zip: "'@a" }]);
});
