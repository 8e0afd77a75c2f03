// The description, through the client that oazapfts generates from it.
import { execFile } from "node:child_process";
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
// The generator's own parser.
import SwaggerParser from "@apidevtools/swagger-parser";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { parse } from "../../src/index.js";
import { misfit } from "../../src/schema/fit.js";
import { describeApi } from "../../src/server/openapi.js";
import { PERMISSIONS } from "../../src/server/tokens.js";
import { ROOT } from "../support/cli.js";
import { compile, typeScriptProject } from "../support/typescript.js";
import { agentNode, document } from "../support/workflows.js";
import { secretOf, serving } from "./serving.js";

const node = (cwd, ...args) => promisify(execFile)(process.execPath, args, { cwd });

const program = (url) => `
import { ok } from "@oazapfts/runtime";
import * as api from "./client.js";

api.defaults.baseUrl = "${url}";
api.defaults.headers = { authorization: "Bearer ${secretOf("all")}" };

export function mistakes() {
  // @ts-expect-error The amount is a number.
  api.startRefund({ input: { order: { amount: "20" } } });
  // @ts-expect-error The order is required.
  api.startRefund({ input: {} });
}

const input = { order: { amount: 20 } };
const { runId } = await ok(api.startRefund({ input, tags: ["a", "b"] }));
await api.getRun(runId, { wait: 30 });
const { questions } = await ok(api.listQuestions({ workflow: "refund" }));
await ok(api.answerRun(runId, { answers: { [questions[0].address]: true } }));
const late = await api.answerRun(runId, { answers: { approve: false } });
const again = await api.startRefund({ input, runId }, { wait: 30 });
const approved: boolean | undefined = again.status === 200 ? again.data.output?.approved : undefined;
const { runs } = await ok(api.listRuns({ status: ["complete", "failed"], tags: ["a", "b"] }));
const page = await ok(api.uploadFile({ file: new File(["hello"], "a.txt") }));
const scan = await ok(api.startScan({ input: { page } }));
const { status } = await ok(api.terminateRun(scan.runId));
const text = await (await ok(api.downloadFile(page.$file))).text();
console.log(JSON.stringify([approved, late.status === 409 && late.data.error.by, runs.length, status, text]));
`;

test("a generated client is typed by the workflows, and drives a run", async () => {
  const { url, as } = await serving({ tokens: { all: { may: PERMISSIONS } } });
  const { body: description } = await as("all")("GET /v1/openapi.json");
  const cwd = typeScriptProject({ "openapi.json": description, "use.ts": program(url) });
  symlinkSync(
    join(ROOT, "node_modules/@oazapfts"),
    join(cwd, "node_modules/@oazapfts"),
    "junction",
  );
  const { stdout: client } = await node(
    cwd,
    join(ROOT, "node_modules/.bin/oazapfts"),
    "openapi.json",
  );
  writeFileSync(join(cwd, "client.ts"), client);
  expect(compile(cwd)).toEqual({ errors: "", code: 0 });
  buildSync({
    absWorkingDir: cwd,
    entryPoints: ["use.ts"],
    outfile: "use.mjs",
    bundle: true,
    format: "esm",
  });
  expect(JSON.parse((await node(cwd, "use.mjs")).stdout)).toEqual([
    true,
    "all",
    1,
    "terminated",
    "hello",
  ]);

  const { components } = description;
  for (const [path, name] of [
    ["runs", "RunPage"],
    ["questions", "QuestionPage"],
    ["runs/none", "Refusal"],
  ]) {
    const { body } = await as("all")(`GET /v1/${path}`);
    expect(
      misfit({ components, $ref: `#/components/schemas/${name}` }, body, name),
    ).toBeUndefined();
  }
});

test("it is valid OpenAPI whatever the workflows are called, and with schemas that refer to themselves", async () => {
  const Part = {
    type: "object",
    properties: {
      name: { type: "string", nullable: true },
      parts: { type: "array", items: { $ref: "#/schemas/Part" } },
    },
  };
  const input = { type: "object", properties: { part: { $ref: "#/schemas/Part" } } };
  const workflows = await Promise.all(
    ["a-b", "a b", "返金", "1/2"].map((name) =>
      parse(document(agentNode("write"), { name, schemas: { Part }, input })),
    ),
  );
  const description = describeApi(workflows, true);
  await SwaggerParser.validate(structuredClone(description));
  const starts = Object.entries(description.paths).filter(([path]) =>
    path.startsWith("/v1/workflows/"),
  );
  expect(new Set(starts.map(([, { post }]) => post.operationId)).size).toBe(4);
  const schema = { components: description.components, $ref: "#/components/schemas/AB2Input" };
  expect(misfit(schema, { part: { name: null, parts: [{ name: 1 }] } }, "It")).toMatch(
    /^[^.]*"part.parts.0.name"/,
  );
});
