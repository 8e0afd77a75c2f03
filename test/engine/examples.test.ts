import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { load, openStore, resume, run } from "../../src/index.js";
import { diagnoseFile } from "../check/diagnose.js";
import { folder } from "../support/cli.js";
import { document } from "../support/workflows.js";

const CASES = `text,team
I was charged twice,billing
Where is my parcel?,delivery
The parcel came broken,delivery
Please refund the charge,billing
`;

const judge = (examples, fields = {}) => ({
  node: "judge",
  label: "triage",
  state: { message: "{text}" },
  out: {
    type: "object",
    properties: { team: { type: "string", enum: ["billing", "delivery"], description: "Whose?" } },
  },
  examples: { file: "cases.csv", expected: "team", ...examples },
  ...fields,
});

function project(steps, cases = CASES, fields = {}) {
  return join(
    folder({ "flow.json": { ...document(steps), ...fields }, "cases.csv": cases }),
    "flow.json",
  );
}

async function shownFor(file, input, value = { team: "billing" }) {
  let shown;
  const host = {
    async judge({ examples }) {
      shown = examples;
      return { value };
    },
  };
  expect((await run(await load(file), input, { host })).status).toBe("complete");
  return shown;
}

const textsOf = (examples) => examples.map(({ state }) => state.message);

test("a request has all the examples in the file's order, each as the judge sees a state", async () => {
  const shown = await shownFor(project(judge()), { text: "Hello" });
  expect(shown).toHaveLength(4);
  expect(shown[1]).toEqual({
    state: { message: "Where is my parcel?" },
    answers: { team: "delivery" },
  });
});

test("with `nearest` it has those most like the state, the most alike last", async () => {
  const file = project(judge({ nearest: 2 }));
  expect(textsOf(await shownFor(file, { text: "My PARCEL is broken, it came so" }))).toEqual([
    "Where is my parcel?",
    "The parcel came broken",
  ]);
  expect(textsOf(await shownFor(file, { text: "" }))).toEqual([
    "Where is my parcel?",
    "I was charged twice",
  ]);
});

test("likeness holds in a script without spaces", async () => {
  const cases = "text,team\n我被扣款两次,billing\n我的包裹在哪里,delivery\n请退款,billing\n";
  const shown = await shownFor(project(judge({ nearest: 1 }), cases), { text: "包裹还没到" });
  expect(textsOf(shown)).toEqual(["我的包裹在哪里"]);
});

test("a router's examples name its branches, and cells get the types of the state", async () => {
  const body = (label) => ({ body: { node: "end", label } });
  const router = {
    node: "router",
    label: "size",
    state: ["amount"],
    instructions: "How large?",
    branches: { small: body("a"), large: body("b") },
    examples: { file: "cases.csv" },
  };
  const input = {
    type: "object",
    required: ["amount"],
    properties: { amount: { type: "number" } },
  };
  const file = project(router, "\uFEFFOrders\r\n\r\nAmount;Expected\r\n1,5;Small\r\n", { input });
  expect(await shownFor(file, { amount: 3 }, { branch: "small" })).toEqual([
    { state: { amount: 1.5 }, answers: { branch: "small" } },
  ]);
});

test("a waiting run goes on with its examples when their file is gone", async () => {
  const ask = { node: "ask", label: "go", question: "Go?", out: { type: "boolean" } };
  const file = project([judge({ nearest: 1 }), ask, judge({ nearest: 3 }, { label: "again" })]);
  const store = await openStore(folder());
  onTestFinished(() => store.close());
  const counts = [];
  const host = {
    async judge({ examples }) {
      counts.push(examples.length);
      return { value: { team: "billing" } };
    },
  };
  const { runId } = await run(await load(file), { text: "parcel" }, { host, store });
  rmSync(join(file, "../cases.csv"));
  const { status } = await resume(runId, { host, store, answers: { go: true } });
  expect([status, counts]).toEqual(["complete", [1, 3]]);
});

test.each([
  [
    "text,team\nHello,sales\n",
    /cases\.csv, row 2: The expected "team" must be .* but is "sales"\.$/,
  ],
  ["text,label\nHello,billing\n", /has no column "team".* with "expected"\.$/],
  ["body,team\nHello,billing\n", /row 2: .*"text" is not set/],
  ["text,team\n", /has no cases/],
  ['text,team\n"{""$file"":""a.png""}",billing\n', /row 2: An example cannot hold a file/],
])("a bad file is an error when the workflow loads: %j", async (cases, message) => {
  expect(await diagnoseFile(project(judge(), cases))).toMatchObject([
    { code: "invalid-examples", severity: "error", message: expect.stringMatching(message) },
  ]);
});

test("a missing file is an error", async () => {
  expect(await diagnoseFile(project(judge({ file: "gone.csv" })))).toMatchObject([
    { code: "unreadable-file" },
  ]);
});
