import { expect, test } from "vitest";
import { docket } from "../support/cli.js";
import { compile, typeScriptProject } from "../support/typescript.js";
import { document } from "../support/workflows.js";

const object = (properties) => ({ type: "object", required: Object.keys(properties), properties });

const WORKFLOW = document(
  [
    { node: "ask", label: "sure", question: "Sure?", out: "Answers" },
    {
      node: "script",
      label: "sum",
      with: "python",
      source: "1",
      state: [],
      out: { type: "number" },
    },
    { node: "script", label: "log", with: "bash", source: "ls", state: [] },
    {
      node: "judge",
      label: "triage",
      state: ["order"],
      out: object({
        urgent: { type: "boolean", description: "Is it urgent?" },
        team: { enum: ["sales", "support"], description: "Whose is it?" },
      }),
    },
    {
      node: "tool",
      label: "pay",
      tool: "pay",
      args: { order: "{order}", team: "{triage.team}", tags: ["a"], tree: "{tree?}" },
    },
  ],
  {
    schemas: {
      Answers: object({ yes: { type: "boolean" } }),
      Tree: object({ children: { type: "array", items: { $ref: "#" } } }),
    },
    input: {
      ...object({ order: { type: "integer" }, tree: { $ref: "#/schemas/Tree" } }),
      required: ["order"],
    },
  },
);

const PROGRAM = `
import type { Answers, Answers2, JudgeResults, ScriptResults, ToolArguments, Tools } from "./flow.js";

const own: Answers = { yes: true };
const answer: Answers2["sure"] = own;
// @ts-expect-error
const wrongAnswer: Answers2["sure"] = "yes";
const judged: JudgeResults["triage"] = { urgent: true, team: "sales" };
// @ts-expect-error
const wrongTeam: JudgeResults["triage"] = { urgent: true, team: "legal" };
const printed: ScriptResults = { sum: 3, log: "a" };
// @ts-expect-error
const wrongSum: ScriptResults["sum"] = "3";
const typed = {
  pay: { run: ({ order, team, tags, tree }: ToolArguments["pay"]) => order.toFixed() + team.length + tags.join() + tree?.children.length },
} satisfies Tools;
// @ts-expect-error
const wrongArgument = (args: ToolArguments["pay"]) => args.order.toUpperCase();
// A host may still take its arguments as it likes.
const untyped: Tools = { pay: { run: (args) => args.anything } };
`;

test("answers, judges' and scripts' values and tools' arguments are typed, and yield their names", async () => {
  const cwd = typeScriptProject({ "flow.json": WORKFLOW, "host.ts": PROGRAM });
  expect((await docket(["types", "flow.json", "-o", "flow.ts"], { cwd })).stderr).not.toMatch(
    /error/,
  );
  expect(compile(cwd)).toEqual({ errors: "", code: 0 });
});
