import { join } from "node:path";
import { expect, it } from "vitest";
import { evaluate } from "../../src/evaluation/index.js";
import { parse } from "../../src/index.js";
import { folder } from "../support/cli.js";
import { document } from "../support/workflows.js";
import { PNG, png, SCAN } from "./samples.js";

const out = {
  type: "object",
  required: ["ok"],
  properties: { ok: { type: "boolean", description: "Is it fine?" } },
};

/** What the judge is shown of each case, and the size of each file that it can read. */
async function shownFor(cases) {
  const workflow = await parse(document({ node: "judge", label: "check", state: ["scan"], out }));
  const shown = [];
  async function judge({ state: { scan }, readFile }) {
    shown.push(scan.size ? [scan, (await readFile(scan)).size] : scan);
    return { value: { ok: true } };
  }
  await evaluate(workflow, "check", cases, { host: { judge } });
  return shown;
}

const marked = { scan: { $file: "scan.png" }, expected: true };
const fileOf = (found) =>
  join(folder({ "cases.jsonl": JSON.stringify(found), "scan.png": PNG }), "cases.jsonl");

it("a program's case gives a File object, and a file of cases a marked path", async () => {
  expect(await shownFor([{ scan: png(), expected: true }])).toEqual([[SCAN, PNG.length]]);
  expect(await shownFor(fileOf(marked))).toEqual([[SCAN, PNG.length]]);
});

it("a path is not read from a program's case, or from one that was recorded", async () => {
  expect(await shownFor([marked])).toEqual([marked.scan]);
  expect(await shownFor(fileOf({ ...marked, $source: { run: "a" } }))).toEqual([marked.scan]);
});
