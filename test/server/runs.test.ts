import { expect, test } from "vitest";
import { parse } from "../../src/index.js";
import { ask, until } from "../runs/service.js";
import { document } from "../support/workflows.js";
import { heldAgent, ORDER, serving } from "./serving.js";

const START = "POST /v1/workflows/refund/runs";
const codes = (replies) => replies.map(({ status, body }) => `${status} ${body.error?.code}`);

test("a run is started, asks, is answered and gives its output", async () => {
  const { call } = await serving();
  const started = await call(START, { input: ORDER, tags: ["web"] });
  const { runId } = started.body;
  expect([started.status, Object.keys(started.body)]).toEqual([202, ["runId"]]);
  expect((await call(`GET /v1/runs/${runId}?wait=30`)).body).toMatchObject({
    ...{ runId, workflow: "refund", status: "waiting", tags: ["web"] },
    ...{ input: { ...ORDER, currency: "EUR" }, questions: [{ address: "approve" }] },
  });
  expect((await call("GET /v1/questions")).body.questions).toMatchObject([
    { runId, address: "approve" },
  ]);
  const answered = await call(`POST /v1/runs/${runId}/answers?wait=30`, {
    answers: { approve: true },
  });
  expect(answered).toMatchObject({
    status: 200,
    body: { status: "complete", output: { approved: true } },
  });
});

test("the same id and input give the same run, and another input a conflict", async () => {
  const { call } = await serving();
  const runId = "返金/#1 %41?";
  const replies = await Promise.all([1, 2, 3].map(() => call(START, { input: ORDER, runId })));
  expect(replies.map(({ status, body }) => [status, body.runId])).toEqual(
    Array(3).fill([202, runId]),
  );
  expect(codes([await call(START, { input: { order: { amount: 21 } }, runId })])).toEqual([
    "409 run_conflict",
  ]);
  expect((await call("GET /v1/runs")).body.runs).toHaveLength(1);
  expect((await call(`GET /v1/runs/${encodeURIComponent(runId)}`)).body.runId).toBe(runId);
});

test("a wait that runs out gives the run as it is, and the run goes on", async () => {
  const { agent, turn } = heldAgent();
  const { call } = await serving({ agent });
  const early = await call("POST /v1/workflows/write/runs?wait=0.05", { runId: "a" });
  expect(early).toMatchObject({ status: 202, body: { runId: "a", status: "running" } });
  (await turn()).end("late");
  const again = await call("POST /v1/workflows/write/runs?wait=30", { runId: "a" });
  expect(again).toMatchObject({
    status: 200,
    body: { status: "complete", output: { text: "late" } },
  });
});

test("an answer may be repeated, a misfit is told by place, and a late one who came first", async () => {
  const may = ["read", "answer"];
  const { as, stopped } = await serving({
    tokens: { ann: { may }, bob: { may }, blind: { may: ["answer"] } },
  });
  await stopped("refund", "a");
  const answer = (name, approve) => as(name)("POST /v1/runs/a/answers", { answers: { approve } });
  expect(await answer("ann", "yes")).toMatchObject({
    status: 422,
    body: {
      error: {
        misfits: [
          { address: "approve", path: [], problem: expect.stringContaining("true or false") },
        ],
      },
    },
  });
  expect([(await answer("ann", false)).status, (await answer("ann", false)).status]).toEqual([
    200, 200,
  ]);
  expect(await answer("bob", true)).toMatchObject({
    status: 409,
    body: { error: { code: "already_answered", by: "ann", value: false } },
  });
  expect((await answer("blind", true)).body.error).not.toHaveProperty("value");
  await expect
    .poll(async () => (await as("bob")("GET /api/question?id=a&address=approve")).body, {
      timeout: 20_000,
    })
    .toEqual({
      status: "answered",
      by: "ann",
      value: false,
    });
});

test("a late answer is not told to resume the run, which no route does", async () => {
  const { call, runs } = await serving();
  const late = ask("approve", { deadline: "1ms", default: false });
  await runs.start(await parse(document(late, { name: "refund" })), {}, { runId: "a" });
  await until(async () => expect((await runs.get("a")).status).toBe("complete"));
  const reply = await call("POST /v1/runs/a/answers", { answers: { approve: true } });
  expect(codes([reply])).toEqual(["409 deadline_passed"]);
  expect(reply.body.error.message).toMatch(/expired at .*, and takes no answer\.$/);
});

test("a terminated run takes no answer, and a complete one cannot be terminated", async () => {
  const { call, stopped } = await serving();
  await Promise.all([stopped("refund", "a"), stopped("write", "b")]);
  expect((await call("POST /v1/runs/a/terminate")).status).toBe(200);
  expect((await call("GET /v1/runs/a")).body).toMatchObject({
    status: "terminated",
    questions: [],
  });
  const replies = [
    await call("POST /v1/runs/a/answers", { answers: { approve: true } }),
    await call("POST /v1/runs/b/terminate"),
  ];
  expect(codes(replies)).toEqual(["409 run_terminated", "409 run_finished"]);
});

test("lists are filtered, paged and searched", async () => {
  const { call, stopped } = await serving();
  for (const id of ["a", "b", "c"]) await stopped("refund", id, ORDER, [id, "all"]);
  await stopped("write", "d", { customer: { name: "Ada Müller" } });
  const ids = async (path) =>
    (await call(`GET ${path}`)).body.runs.map(({ runId }) => runId).join("");
  const { next } = (await call("GET /v1/runs?limit=3")).body;
  const paths = {
    [`/v1/runs?after=${next}`]: "a",
    "/v1/runs?status=complete,failed": "d",
    "/v1/runs?status=waiting&status=complete": "dcba",
    "/v1/runs?tags=all&tag=b": "b",
    "/v1/runs?workflow=refund&since=2001-01-01": "cba",
    "/v1/runs?until=2001-01-01T00:00:00Z": "",
    "/api/runs?search=M%C3%9CLLER+write": "d",
    "/api/runs?search=eur&limit=2": "cb",
  };
  for (const [path, expected] of Object.entries(paths))
    expect([path, await ids(path)]).toEqual([path, expected]);
});

test("a bad request says what is wrong, and starts nothing", async () => {
  const { call, home } = await serving();
  const json = { "content-type": "application/json" };
  const cases: [string, RegExp, ...unknown[]][] = [
    ["400 invalid_request", /not JSON/, START, "{", json],
    ["400 invalid_request", /UTF-8/, START, new Uint8Array([0x22, 0xff, 0x22]), json],
    ["400 invalid_request", /Content-Type/, START, "{}"],
    ["400 invalid_request", /must be an object/, START, "[]", json],
    ["400 invalid_request", /Did you mean "input"/, START, { inputs: ORDER }],
    ["400 invalid_request", /"tags"/, START, { input: ORDER, tags: "web" }],
    ["400 invalid_request", /0 to 600/, `${START}?wait=soon`, { input: ORDER }],
    ["422 invalid_input", /at most 240/, START, { input: { order: { amount: 500 } } }],
    ["422 invalid_input", /object/, START, { input: null }],
    [
      "400 invalid_request",
      /deep/,
      START,
      `{"input":{"a":${"[".repeat(50_000)}${"]".repeat(50_000)}}}`,
      json,
    ],
    ["422 invalid_run_id", /id/, START, { input: ORDER, runId: 7 }],
    ["422 invalid_run_id", /URL/, START, { input: ORDER, runId: ".." }],
    ["404 unknown_workflow", /Did you mean "refund"/, "POST /v1/workflows/refnud/runs", {}],
    ["404 unknown_run", /no such run/, "GET /v1/runs/none"],
    ["404 unknown_run", /no such run/, "GET /v1/runs/none/events"],
    ["404 not_found", /no route/, "GET /journal.db"],
    ["400 invalid_request", /Did you mean "status"/, "GET /v1/runs?statsu=failed"],
    ["422 invalid_argument", /"status"/, "GET /v1/runs?status=done"],
    ["400 invalid_request", /at most 500/, "GET /v1/runs?limit=501"],
    ["400 invalid_request", /ISO time/, "GET /v1/runs?since=yesterday"],
    ["400 invalid_request", /"answers" or "retry"/, "POST /v1/runs/a/answers", {}],
  ];
  for (const [code, message, ...request] of cases) {
    const reply = await call(...request);
    expect([...codes([reply]), reply.body.error.message]).toEqual([
      code,
      expect.stringMatching(message),
    ]);
    expect(reply.text).not.toContain(home);
  }
  expect((await call("GET /v1/runs")).body).toEqual({ runs: [] });
});

test("a body with a byte order mark is read, and a long id keeps its digits", async () => {
  const { call } = await serving();
  const body = '\ufeff{"input":{"id":1234567890123456789}}\r\n';
  const reply = await call("POST /v1/workflows/write/runs?wait=30", body, {
    "content-type": "application/json; charset=utf-8",
  });
  expect(reply.body.input).toEqual({ id: "1234567890123456789" });
});
