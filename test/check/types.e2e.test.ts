import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { docket, folder } from "../support/cli.js";
import { compile, typeScriptProject } from "../support/typescript.js";
import { agentNode, document } from "../support/workflows.js";

const object = (properties, required = Object.keys(properties)) => ({
  type: "object",
  required,
  properties,
});
const text = { type: "string" };

const WORKFLOW = document(
  [
    {
      node: "tool",
      label: "find",
      tool: "find-order",
      out: object({ total: { type: ["number", "null"] } }),
    },
    agentNode("writer", { out: "Reply" }),
    agentNode("plain-text"),
    {
      node: "workflow",
      label: "child",
      input: {},
      workflow: document(agentNode("writer", { out: "Reply" }), {
        schemas: { Reply: { type: "integer" } },
      }),
    },
  ],
  {
    schemas: {
      Input: object({ text, tree: { $ref: "#/schemas/a tree" } }, ["text"]),
      "a tree": object({ children: { type: "array", items: { $ref: "#" } } }),
      Reply: {
        ...object({ message: text, tone: { enum: ["warm", "cold"] }, note: text }, [
          "message",
          "tone",
        ]),
        description: "Ends */ a comment",
      },
      返金: {
        anyOf: [
          { type: "array", prefixItems: [text], items: { enum: [1, 2] } },
          { const: { a: 1 } },
        ],
      },
      "1": {
        allOf: [
          { $ref: "#/schemas/Reply" },
          { ...object({ "odd-key": text }), additionalProperties: true },
        ],
      },
    },
    input: "Input",
    result: "{writer}",
    output: "Reply",
  },
);

const PROGRAM = `
import { load, plan, run } from "docket";
import type { Answer, Budget, Host, OpenQuestion, Question, ToolContext, Turn, Usage } from "docket";
import type { AgentResults, Input, Output, Tools } from "./flow.js";

const replies: AgentResults = { writer: { message: "Hi", tone: "warm" }, "plain-text": "", "child/writer": 1 };
const tools = { "find-order": { run: async () => ({ total: null }) } } satisfies Tools;
const host: Host = { agent: async () => ({ value: replies.writer }), tools };
const workflow = await load<Input, Output>("flow.json");
const { output } = await run(workflow, { text: "Hi", tree: { children: [{ children: [] }] } }, { host });
export const message: string | undefined = output?.message;

const result = await run(workflow, { text: "Hi" }, { host });
export const cause: string | undefined = result.error?.code;
if (result.status === "complete") result.output.message.trim();
if (result.status === "failed") [result.error.code.trim(), result.output?.message];
if (result.status === "waiting") result.questions.map((open: OpenQuestion) => open.address);
if (result.status === "escalated") result.escalation.reason.trim();
// @ts-expect-error
result.output.message;
export const limits: [Usage, Budget, number] = [result.usage, { reviews: 1 }, plan(workflow).reviews.min];
export type ForAdapters = [ToolContext["idempotencyKey"], Turn["reply"], Question["type"], Answer["type"]];

interface Ticket { text: string }
const ticket: Ticket = { text: "Hi" };
await run(await load("flow.json"), ticket, { host: { agent: async () => ({ value: ticket }) } });

// @ts-expect-error
await run(workflow, { txet: "Hi" });
// @ts-expect-error
output?.mesage;
// @ts-expect-error
replies.writer.tone = "hot";
// @ts-expect-error
export const wrong: Tools = { "find-order": { run: () => ({ total: "3" }) } };
// @ts-expect-error
export const lacking: Tools = {};
`;

test("the types accept a right host and caller, and refuse wrong ones", async () => {
  const cwd = typeScriptProject({ "flow.json": WORKFLOW, "program.ts": PROGRAM });
  expect((await docket(["types", "flow.json", "-o", "flow.ts"], { cwd })).code).toBe(0);
  expect(compile(cwd)).toEqual({ errors: "", code: 0 });
});

test("the types go to stdout unless a file is named, and an invalid workflow writes none", async () => {
  const cwd = folder({ "good.json": document([]), "bad.json": document([], { input: "Nothing" }) });
  expect((await docket(["types", "good.json"], { cwd })).stdout).toContain(
    "export type Output = Json;",
  );
  expect((await docket(["types", "bad.json", "-o", "bad.ts"], { cwd })).code).toBe(2);
  expect(existsSync(join(cwd, "bad.ts"))).toBe(false);
});
