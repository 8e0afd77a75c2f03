// Holds the code to the schema where the type checker cannot: both kinds of field are plain JSON to it.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { load } from "../../src/index.js";
import { traitsOf } from "../../src/language/kinds.js";
import { cases } from "../spec/cases.js";
import { folder, ROOT } from "../support/cli.js";
import { document } from "../support/workflows.js";

const { $defs } = JSON.parse(readFileSync(join(ROOT, "schemas/workflow.schema.json"), "utf8"));
const kinds = $defs.Node.oneOf.map(({ $ref }) => {
  const { node, when, ...fields } = $defs[$ref.split("/").at(-1)].properties;
  const fieldsThat = (holds) => Object.keys(fields).filter((field) => holds(fields[field]));
  return { kind: node.const, fieldsThat };
});

test.for(kinds)("the table lists every field of $kind that reads the state", (given) => {
  const reading = given.fieldsThat(
    ({ $ref = "", description }) =>
      /Template|Condition/.test($ref) || /^A template/.test(description),
  );
  const listed = Object.keys(traitsOf({ node: given.kind }).reads);
  expect(listed).toEqual(expect.arrayContaining(reading));
});

const textFields = kinds.flatMap(({ kind, fieldsThat }) =>
  fieldsThat(({ $ref = "" }) => $ref.endsWith("/Text")).map((field) => ({ kind, field })),
);

test.for(textFields)("the $field of $kind is read from a file", async ({ kind, field }) => {
  const nodes = cases.flatMap(({ workflow }) => workflow.steps);
  const sample = nodes.find((node) => node.node === kind && field in node);
  const directory = folder({ "flow.json": document({ ...sample, [field]: { file: "absent" } }) });
  await expect(load(join(directory, "flow.json"))).rejects.toThrow("unreadable-file");
});
