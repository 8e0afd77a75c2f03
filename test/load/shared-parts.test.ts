import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { load, run } from "../../src/index.js";
import { diagnose, diagnoseFile } from "../check/diagnose.js";
import { folder } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";

const flowIn = (files, ...args) =>
  join(folder({ ...files, "flow.json": document(...args) }), "flow.json");

async function requestOf(file, value, input = {}) {
  const requests = [];
  const agent = async (request) => requests.push(request) && { value };
  const result = await run(await load(file), input, { host: { agent } });
  return { ...result, request: requests[0] };
}

const places = async (file) =>
  (await diagnoseFile(file)).map(
    (it) => `${basename(it.file)}:${it.line} ${it.code}: ${it.message}`,
  );

const COMMON = {
  "shared/common.yaml": `\uFEFFAddress:\r
  type: object\r
  required: [zip]\r
  properties: { zip: { $ref: "parts/zip.json" }, next: { $ref: "#/Address" }, map: { $ref: "#/schemas/File" } }\r
Broken: { type: strnig }\r
`,
  "shared/parts/zip.json": { $ref: "#/$defs/Zip", $defs: { Zip: { pattern: "^\\d{5}$" } } },
};
const address = { $ref: "./shared/common.yaml#/Address" };

test("a $ref to a file is followed from file to file, and round in circles", async () => {
  const rest = { input: { type: "object", properties: { home: address } }, result: "{a.zip}" };
  const file = flowIn(
    COMMON,
    { node: "group", label: "g", body: agentNode("a", { out: address }) },
    rest,
  );
  const { output, request } = await requestOf(file, { zip: "02134", next: { zip: "10001" } });
  expect(output).toBe("02134");
  expect(JSON.stringify(request.out)).not.toMatch(/yaml|json/);
  expect((await requestOf(file, { zip: "02134", next: { zip: "1" } })).status).toBe("failed");
  await expect(requestOf(file, {}, { home: { zip: "x" } })).rejects.toThrow(/zip/);
});

test("a schema file's own references are relative to it", async () => {
  const files = { ...COMMON, "shared/order.json": { $ref: "common.yaml#/Address" } };
  const rest = { schemas: { Order: { file: "shared/order.json" } }, result: "{a.zpi}" };
  expect(await places(flowIn(files, agentNode("a", { out: "Order" }), rest))).toEqual([
    expect.stringMatching(/unknown-property.*Did you mean "zip"/),
  ]);
});

test.each([
  ["shared/common.yaml#/Adress", /^flow.json:\d+ unknown-schema.*Did you mean "Address"/],
  ["shared/common.yaml#Address", /^flow.json:\d+ unknown-schema.*starts with "\/"/],
  ["shared/none.yaml#/Address", /^flow.json:\d+ unreadable-file.*none.yaml/],
  ["shared/common.yaml#/Broken", /^common.yaml:5 invalid-schema/],
  ["https://example.com/a.json", /^flow.json:\d+ unknown-schema.*never fetched/],
])("the reference %s is one error, where it is written", async ($ref, pattern) => {
  const file = flowIn(COMMON, agentNode("a", { out: { $ref } }));
  expect(await places(file)).toEqual([expect.stringMatching(pattern)]);
});

test("a document that is no file cannot refer to one, but may to an $id like a file's name", async () => {
  const codes = async (out) =>
    (await diagnose(document(agentNode("a", { out })))).map((it) => it.code);
  expect(await codes(address)).toEqual(["file-reference"]);
  const $defs = { a: { $id: "a.json", type: "string" } };
  expect(await codes({ type: "array", items: { $ref: "a.json" }, $defs })).toEqual([]);
});

test("instructions may be a list of texts and files", async () => {
  const instructions = ["Be brief.", { file: "tone.md" }, "Answer."];
  const file = flowIn(
    { "tone.md": "\uFEFFBe warm.\r\nBe clear.\r\n" },
    agentNode("a", { instructions }),
  );
  const { request } = await requestOf(file, "");
  expect(request.instructions).toBe("Be brief.\n\nBe warm.\nBe clear.\n\nAnswer.");
});

test("a mistake in a part of the instructions is reported in that part", async () => {
  const instructions = ["Be brief.", { file: "tone.md" }, { file: "none.md" }];
  const node = agentNode("a", { instructions, state: ["name"] });
  expect((await places(flowIn({ "tone.md": "Hello.\nGreet {name}." }, node))).sort()).toEqual([
    expect.stringMatching(/^flow.json:\d+ unreadable-file/),
    expect.stringMatching(/^tone.md:2 placeholder-in-instructions/),
  ]);
});
